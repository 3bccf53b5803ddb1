#pragma once

#include "profile/profile.hpp"

namespace treadle::profile {

/// One profile from that of each rank, whose clocks started together and which counted no work.
Profile over_ranks(const std::vector<Profile>& ranks);

}  // namespace treadle::profile
