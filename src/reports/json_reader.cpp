#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "reports/json_fields.hpp"
#include "reports/reports.hpp"
#include "reports/text.hpp"
#include "treadle/error.hpp"

namespace treadle::reports {
namespace {

using Json = nlohmann::json;

constexpr std::size_t max_file_bytes = 128 << 20;
/// Far past any real figure, and small enough that sums and products stay finite.
constexpr double max_figure = 1e30;
constexpr double max_span_seconds = 1e9;
constexpr int max_ranks = 1'000'000;
constexpr int max_depth = 10'000;

void require(bool holds, const std::string& where, std::string_view rule) {
  if (!holds) throw Error(fmt::format("`{}` {}", where, rule));
}

std::string element(std::string_view array, std::size_t index, std::string_view member = "") {
  return fmt::format("{}[{}]{}", array, index, member);
}

struct Reader {
  template <class T>
  void operator()(const char* key, T& value, bool is_required = false) const {
    const std::string where = path.empty() ? key : path + '.' + key;
    const auto found = object.find(key);
    if (found != object.end() && !found->is_null()) return decode(*found, where, value);
    require(!is_required, where, "is missing");
  }

  template <class T>
  static void decode(const Json& json, const std::string& where, T& record) {
    require(json.is_object(), where, "must be an object");
    const Reader reader{json, where};
    fields(record, reader);
  }
  template <class T>
  static void decode(const Json& json, const std::string& where, std::vector<T>& values) {
    require(json.is_array(), where, "must be an array");
    for (const Json& item : json) {
      const std::string place = element(where, values.size());
      decode(item, place, values.emplace_back());
    }
  }
  template <class T>
  static void decode(const Json& json, const std::string& where, std::optional<T>& value) {
    decode(json, where, value.emplace());
  }
  static void decode(const Json& json, const std::string& where,
                     std::map<std::string, std::string>& texts) {
    require(json.is_object(), where, "must be an object");
    for (const auto& member : json.items())
      decode(member.value(), where + '.' + printable(member.key()), texts[member.key()]);
  }
  static void decode(const Json& json, const std::string& where, std::string& text) {
    require(json.is_string(), where, "must be a string");
    text = json;
  }
  static void decode(const Json& json, const std::string& where, bool& flag) {
    require(json.is_boolean(), where, "must be true or false");
    flag = json;
  }
  static void decode(const Json& json, const std::string& where, double& figure) {
    require(json.is_number() && std::abs(json.get<double>()) <= max_figure, where,
            "must be a number, of at most 1e30");
    figure = json;
  }
  static void decode(const Json& json, const std::string& where, int& number) {
    require(is_whole(json, -1, 0x1p31), where, "must be a whole number below 2^31");
    number = json;
  }
  static void decode(const Json& json, const std::string& where, std::uint64_t& count) {
    require(json.is_number_unsigned() || is_whole(json, 0, 0x1p64), where,
            "must be a whole number, from 0 and below 2^64");
    count = json;
  }
  static void decode(const Json& json, const std::string& where, profile::Kind& kind) {
    std::string word;
    decode(json, where, word);
    const auto found = std::ranges::find(kind_words, word);
    require(found != kind_words.end(), where, "is not a kind of site");
    kind = static_cast<profile::Kind>(found - kind_words.begin());
  }
  static void decode(const Json& json, const std::string& where, profile::Span& span) {
    require(json.is_array() && (json.size() == 4 || json.size() == 6), where,
            "must be [site, track, begin, end], and may add calls and busy");
    decode(json[0], where, span.site);
    decode(json[1], where, span.track);
    decode(json[2], where, span.begin);
    decode(json[3], where, span.end);
    require(span.begin <= span.end, where, "ends before it begins");
    require(-span.begin <= max_span_seconds && span.end <= max_span_seconds, where,
            "must lie within 1e9 seconds of the start");
    span.busy = span.end - span.begin;
    if (json.size() == 4) return;
    decode(json[4], where, span.calls);
    decode(json[5], where, span.busy);
  }

  /// Other programs may write 1000 as `1e3` or `1000.0`.
  static bool is_whole(const Json& json, double least, double bound) {
    if (!json.is_number()) return false;
    const double value = json;
    return value == std::floor(value) && value >= least && value < bound;
  }

  const Json& object;
  std::string path;
};

bool is_index(int index, std::size_t size) {
  return index >= 0 && static_cast<std::size_t>(index) < size;
}

void check_references(const profile::Profile& profile) {
  const std::size_t sites = profile.sites.size();
  require(profile.ranks >= 1 && profile.ranks <= max_ranks, "ranks", "must be from 1 to 1000000");
  require(sites > 0 && profile.sites[0].parent == -1, "sites",
          "must begin with the whole run, whose parent is -1");
  std::vector<int> depths(sites);
  for (std::size_t i = 0; i < sites; ++i) {
    const profile::Site& site = profile.sites[i];
    require(i == 0 || is_index(site.parent, i), element("sites", i, ".parent"),
            "must be an earlier site");
    if (i > 0) depths[i] = depths[site.parent] + 1;
    require(depths[i] <= max_depth, element("sites", i), "lies more than 10000 sites deep");
    require(site.by_rank.empty() || std::ssize(site.by_rank) == profile.ranks,
            element("sites", i, ".by_rank"), "must have an entry for each rank, or none");
  }
  for (std::size_t i = 0; i < profile.tracks.size(); ++i) {
    require(is_index(profile.tracks[i].rank, profile.ranks), element("tracks", i, ".rank"),
            "is not one of the ranks");
  }
  for (std::size_t i = 0; i < profile.spans.size(); ++i) {
    require(is_index(profile.spans[i].site, sites), element("spans", i), "names no site");
    require(is_index(profile.spans[i].track, profile.tracks.size()), element("spans", i),
            "names no track");
  }
  for (std::size_t i = 0; i < profile.findings.size(); ++i)
    require(is_index(profile.findings[i].site, sites), element("findings", i), "names no site");
}

}  // namespace

profile::Profile from_json(const std::string& text) {
  if (text.empty()) throw Error("not a profile, as the file is empty");
  const auto cause = [](std::string_view message) {
    return shortened(printable(message.substr(message.find(' ') + 1, 1000)), 200);
  };
  Json json;
  try {
    json = Json::parse(text);
  } catch (const Json::parse_error& fault) {
    if (fault.byte > text.size()) throw Error("not a whole profile, as the file is cut short");
    throw Error("not a profile, which is JSON in UTF-8: " + cause(fault.what()));
  } catch (const Json::exception& fault) {
    throw Error("not a profile: " + cause(fault.what()));
  }
  if (json.contains("traceEvents"))
    throw Error("a trace for Perfetto, not a profile; save one with `--report FILE.json`");
  if (!json.contains("format") || json["format"] != format_name)
    throw Error(fmt::format(R"(not a profile, as it lacks "format": "{}")", format_name));
  const Reader reader{json};
  int version = 0;
  reader("version", version, required);
  if (version > format_version) {
    throw Error(fmt::format("a profile of version {}, and this Treadle reads up to version {}",
                            version, format_version));
  }
  require(version >= 1, "version", "must be 1 or more");
  profile::Profile profile;
  fields(profile, reader);
  check_references(profile);
  return profile;
}

profile::Profile read_profile(const std::string& path) {
  const std::string text = read_file(path, max_file_bytes);
  try {
    return from_json(text);
  } catch (const Error& fault) {
    throw Error(fmt::format("{}: {}", path, fault.what()));
  }
}

}  // namespace treadle::reports
