#include "reports/tree.hpp"

#include <algorithm>

namespace treadle::reports {

Tree::Tree(const profile::Profile& profile)
    : totals(profile::totals_of(profile)),
      children(totals.size()),
      positions_(totals.size()),
      sizes_(totals.size(), 1) {
  for (int i = 0; i < std::ssize(profile.sites); ++i) {
    const profile::Site& site = profile.sites[i];
    if (i > 0) children[site.parent].push_back(i);
    depths.push_back(i > 0 ? depths[site.parent] + 1 : 0);
    seconds.push_back(std::max(site.times.host, totals[i].device_seconds));
  }
  for (std::vector<int> pending{0}; !pending.empty();) {
    positions_[pending.back()] = static_cast<int>(order.size());
    order.push_back(pending.back());
    pending.pop_back();
    pending.insert(pending.end(), children[order.back()].rbegin(), children[order.back()].rend());
  }
  for (std::size_t i = sizes_.size() - 1; i > 0; --i) sizes_[profile.sites[i].parent] += sizes_[i];
}

}  // namespace treadle::reports
