// The sites of a profile, seen from the top.
#pragma once

#include "profile/profile.hpp"

namespace treadle::reports {

struct Tree {
  explicit Tree(const profile::Profile& profile);

  /// Whether `inner` lies inside `outer`, at any depth.
  bool holds(int outer, int inner) const {
    return positions_[outer] < positions_[inner] &&
           positions_[inner] < positions_[outer] + sizes_[outer];
  }

  /// Each of these has an entry for each site.
  std::vector<profile::Totals> totals;
  std::vector<std::vector<int>> children;
  std::vector<int> depths;
  /// The host's time or the devices', whichever is longer, with the sites inside.
  std::vector<double> seconds;
  /// Each site comes before those inside it, and they before its next sibling.
  std::vector<int> order;

 private:
  std::vector<int> positions_;  ///< in `order`
  std::vector<int> sizes_;      ///< of each site's subtree
};

}  // namespace treadle::reports
