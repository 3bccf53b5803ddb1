// Measuring a device's limits.
#pragma once

#include "profile/profile.hpp"
#include "treadle/device.hpp"

namespace treadle::observe {

/// Takes about a second, and 256 MB of the device's memory.
profile::Ceilings measure_ceilings(const Device& device);

}  // namespace treadle::observe
