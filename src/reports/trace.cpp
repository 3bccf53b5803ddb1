#include <fmt/core.h>

#include "reports/lanes.hpp"
#include "reports/reports.hpp"
#include "reports/text.hpp"

namespace treadle::reports {
namespace {

/// Exact, so that a viewer finds the spans nested as they were placed.
std::string microseconds(std::int64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

std::string naming(std::string_view what, int process, int thread, const std::string& name) {
  return fmt::format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})",
                     what, process, thread, json_string(name));
}

std::string arguments(const profile::Site& site, const profile::Span& span) {
  std::string text = fmt::format(R"("calls":{})", span.calls);
  if (span.calls > 1) text += fmt::format(R"(,"busy_us":{:.3f})", span.busy * 1e6);
  if (!site.place.file.empty())
    text += R"(,"line":)" + json_string(fmt::format("{}:{}", site.place.file, site.place.line));
  if (site.bytes > 0 && site.calls > 0)
    text += fmt::format(R"(,"mean_bytes":{})", site.bytes / site.calls);
  return text;
}

}  // namespace

std::string trace(const profile::Profile& profile) {
  const auto tracks = lanes_of(profile, Tree(profile));
  // Perfetto drops what lies before 0, where another clock's first event may fall.
  std::int64_t origin = 0;
  for (const std::vector<Lane>& lanes : tracks) {
    if (!lanes.empty()) origin = std::min(origin, lanes[0][0].begin);
  }

  std::string text = R"({"displayTimeUnit":"ns","traceEvents":[)";
  for (int rank = 0; rank < profile.ranks; ++rank) {
    const std::string name = profile.ranks > 1 ? fmt::format("rank {}", rank) : profile.command;
    text += (rank > 0 ? ",\n" : "\n") + naming("process", rank + 1, 0, name);
  }
  // A thread whose number is a process's would be taken for that one's main thread.
  int thread = profile.ranks;
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    const int process = profile.tracks[track].rank + 1;
    for (std::size_t lane = 0; lane < tracks[track].size(); ++lane) {
      const std::string number = lane > 0 ? fmt::format(" ({})", lane + 1) : "";
      text += ",\n" + naming("thread", process, ++thread, profile.tracks[track].name + number);
      for (const Placed& placed : tracks[track][lane]) {
        const profile::Span& span = profile.spans[placed.span];
        const profile::Site& site = profile.sites[span.site];
        text += ",\n";
        text += fmt::format(
            R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
            json_string(label_of(site) + (span.calls > 1 ? " (folded)" : "")), word_for(site.kind),
            process, thread, microseconds(placed.begin - origin),
            microseconds(placed.end - placed.begin), arguments(site, span));
      }
    }
  }
  return text + "\n]}\n";
}

}  // namespace treadle::reports
