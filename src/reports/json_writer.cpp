#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "profile/limits.hpp"
#include "reports/json_fields.hpp"
#include "reports/reports.hpp"
#include "reports/text.hpp"

namespace treadle::reports {
namespace {

using OrderedJson = nlohmann::ordered_json;

std::string dump(const OrderedJson& json) {
  return json.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

struct Writer {
  template <class T>
  void operator()(const char* key, const T& value, bool = false) {
    object[key] = encode(value);
  }

  template <class T>
  static OrderedJson encode(const T& value) {
    if constexpr (std::is_class_v<T>) {
      Writer writer;
      fields(value, writer);
      return std::move(writer.object);
    } else {
      return value;
    }
  }
  template <class T>
  static OrderedJson encode(const std::vector<T>& values) {
    OrderedJson array = OrderedJson::array();
    for (const T& value : values) array.push_back(encode(value));
    return array;
  }
  template <class T>
  static OrderedJson encode(const std::optional<T>& value) {
    return value ? encode(*value) : OrderedJson();
  }
  static OrderedJson encode(const std::string& text) { return text; }
  static OrderedJson encode(const std::map<std::string, std::string>& texts) { return texts; }
  static OrderedJson encode(profile::Kind kind) { return word_for(kind); }
  static OrderedJson encode(const profile::Span& span) {
    const auto rounded = [](double seconds) { return std::round(seconds * 1e9) / 1e9; };
    OrderedJson array = {span.site, span.track, rounded(span.begin),
                         rounded(std::max(span.begin, span.end))};
    if (span.calls != 1) array.insert(array.end(), {span.calls, rounded(span.busy)});
    return array;
  }

  OrderedJson object = OrderedJson::object();
};

void add_derived_figures(const profile::Profile& profile, OrderedJson& sites) {
  const std::vector<profile::Totals> totals = profile::totals_of(profile);
  for (std::size_t i = 0; i < totals.size(); ++i) {
    sites[i]["totals"] = {{"device_seconds", totals[i].device_seconds},
                          {"compile_seconds", totals[i].compile_seconds},
                          {"transfer_seconds", totals[i].transfer_seconds},
                          {"transfers", totals[i].transfers},
                          {"transferred_bytes", totals[i].transferred_bytes}};
    OrderedJson& entry = sites[i]["limit"];
    if (const auto limit = profile::limit_of(profile, profile.sites[i])) {
      entry = {{"arithmetic", limit->arithmetic},
               {"operations", limit->operations},
               {"peak", limit->peak},
               {"bandwidth", limit->bandwidth},
               {"seconds", limit->seconds},
               {"is_memory_bound", limit->is_memory_bound}};
    }
  }
}

}  // namespace

std::string json_string(std::string_view text) { return dump(text); }

std::string valid_utf8(std::string_view text) { return OrderedJson::parse(dump(text)); }

std::string to_json(const profile::Profile& profile) {
  OrderedJson json = Writer::encode(profile);
  add_derived_figures(profile, json["sites"]);
  std::string text =
      fmt::format("{{\n\"format\": \"{}\",\n\"version\": {}", format_name, format_version);
  // A line for each element keeps the file small, and easy to search.
  for (const auto& member : json.items()) {
    const OrderedJson& value = member.value();
    text += fmt::format(",\n\"{}\": ", member.key());
    if (!value.is_array() || value.empty()) {
      text += dump(value);
      continue;
    }
    for (std::size_t i = 0; i < value.size(); ++i) text += (i ? ",\n" : "[\n") + dump(value[i]);
    text += "\n]";
  }
  return text + "\n}\n";
}

}  // namespace treadle::reports
