// The roofline: how fast a kernel's counted work could run under the device's ceilings.
#pragma once

#include "profile/profile.hpp"

namespace treadle::profile {

struct Limit {
  std::string arithmetic;  ///< `f32`, `f64` or `integer`: the kind that takes longest
  double operations = 0;   ///< of that kind
  double peak = 0;         ///< its ceiling
  double bandwidth = 0;    ///< for the bytes of one launch, which may fit in a cache
  double seconds = 0;      ///< the least time for all the launches
  bool is_memory_bound = false;
};

/// None for a site without counts, or a profile without ceilings.
std::optional<Limit> limit_of(const Profile& profile, const Site& site);

}  // namespace treadle::profile
