// NVIDIA GPUs, through the driver and NVRTC.
#pragma once

#include "runtime/device.hpp"

namespace treadle::runtime::cuda {

/// Throws an Error that says why there are none.
std::vector<Offer> offers();
std::shared_ptr<Device> open(std::size_t number, int threads);

}  // namespace treadle::runtime::cuda
