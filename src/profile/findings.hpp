// What a profile says should be changed.
#pragma once

#include "profile/profile.hpp"

namespace treadle::profile {

/// The largest gain first.
std::vector<Finding> find_faults(const Profile& profile);

}  // namespace treadle::profile
