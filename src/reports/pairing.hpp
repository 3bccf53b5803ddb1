// Finds the sites of one run in another, whose source may have been edited.
#pragma once

#include "reports/tree.hpp"

namespace treadle::reports {

/// A site of both runs, or of one alone.
struct Pair {
  int before = -1;
  int after = -1;
  int parent = -1;  ///< an earlier pair
  int depth = 0;
};

struct Run {
  explicit Run(const profile::Profile& profile) : profile(profile), tree(profile) {}

  const profile::Profile& profile;
  Tree tree;
};

/// Every site of both runs once, each before those inside it.
std::vector<Pair> pair_sites(const Run& before, const Run& after);

}  // namespace treadle::reports
