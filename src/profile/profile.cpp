#include "profile/profile.hpp"

namespace treadle::profile {

std::vector<Totals> totals_of(const Profile& profile) {
  std::vector<Totals> totals(profile.sites.size());
  for (std::size_t i = 0; i < totals.size(); ++i) {
    const Site& site = profile.sites[i];
    const bool is_transfer = site.kind == Kind::upload || site.kind == Kind::download;
    for (int at = static_cast<int>(i); at >= 0; at = profile.sites[at].parent) {
      totals[at].device_seconds += site.times.device;
      if (site.kind == Kind::compile) totals[at].compile_seconds += site.times.host;
      if (!is_transfer) continue;
      totals[at].transfer_seconds += site.times.device;
      totals[at].transfers += site.calls;
      totals[at].transferred_bytes += site.bytes;
    }
  }
  return totals;
}

}  // namespace treadle::profile
