#include <fmt/core.h>

#include "reports/lanes.hpp"
#include "reports/reports.hpp"
#include "reports/text.hpp"

namespace treadle::embedded {
std::string_view page_part(std::string_view file_name);
}

namespace treadle::reports {
namespace {

/// JSON has `<` only in strings, and without one nothing in it can end the element.
std::string data_element(std::string_view id, std::string_view json) {
  std::string text = fmt::format(R"(<script type="application/json" id="{}">)", id);
  for (const char letter : json) letter == '<' ? text += "\\u003c" : text += letter;
  return text + "</script>\n";
}

/// The short name of each site, and the row of each span within its track.
std::string layout(const profile::Profile& profile) {
  std::vector<int> rows(profile.spans.size());
  for (const std::vector<Lane>& lanes : lanes_of(profile, Tree(profile))) {
    int used = 0;
    for (const Lane& lane : lanes) {
      const int first = used;
      for (const Placed& placed : lane) {
        rows[placed.span] = first + placed.depth;
        used = std::max(used, first + placed.depth + 1);
      }
    }
  }
  std::string labels;
  for (const profile::Site& site : profile.sites)
    labels += (labels.empty() ? "" : ",") + json_string(short_label_of(site));
  std::string numbers;
  for (const int row : rows) numbers += (numbers.empty() ? "" : ",") + std::to_string(row);
  return fmt::format(R"({{"labels":[{}],"rows":[{}]}})", labels, numbers);
}

}  // namespace

std::string page(const profile::Profile& profile) {
  using embedded::page_part;
  std::string text = fmt::format("{}<style>\n{}</style>\n{}", page_part("head.html"),
                                 page_part("style.css"), page_part("body.html"));
  text += data_element("profile-data", to_json(profile));
  text += data_element("layout-data", layout(profile));
  text += "<script>\n\"use strict\";\n";
  for (const char* script :
       {"model.js", "summary.js", "timeline.js", "roofline.js", "source.js", "tables.js"})
    text += page_part(script);
  return text + "</script>\n";
}

}  // namespace treadle::reports
