#include <fmt/core.h>

#include "reports/reports.hpp"

namespace treadle::reports {

std::string table(const profile::Profile& profile) {
  std::string text;
  for (const profile::Site& site : profile.sites) {
    text += fmt::format("{} {} {}:{} calls {} host {} device {} bytes {}\n", site.parent, site.name,
                        site.place.file, site.place.line, site.calls, site.times.host,
                        site.times.device, site.bytes);
  }
  return text;
}
std::string difference(const profile::Profile&, const profile::Profile&) { return {}; }
std::string trace(const profile::Profile&) { return {}; }
std::string page(const profile::Profile&) { return {}; }
std::string to_json(const profile::Profile&) { return {}; }
profile::Profile read_profile(const std::string&) { return {}; }

}  // namespace treadle::reports
