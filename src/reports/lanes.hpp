// Sorts the spans of each track into lanes, within which they nest.
#pragma once

#include "reports/tree.hpp"

namespace treadle::reports {

struct Placed {
  int span = 0;
  std::int64_t begin = 0;  ///< in nanoseconds, as viewers compare whole ones
  std::int64_t end = 0;
  int depth = 0;  ///< the spans of its lane that hold it
};

/// By their beginnings. Two spans are apart, or the first holds the second and so does its site.
using Lane = std::vector<Placed>;

/// For each track. It has several lanes if spans overlap otherwise, as folded ones do.
std::vector<std::vector<Lane>> lanes_of(const profile::Profile& profile, const Tree& tree);

}  // namespace treadle::reports
