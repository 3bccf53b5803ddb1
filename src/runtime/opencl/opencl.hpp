// OpenCL 1.2 devices.
#pragma once

#include "runtime/device.hpp"

namespace treadle::runtime::opencl {

/// GPUs first. Throws an Error that says why there are none.
std::vector<Offer> offers();
std::shared_ptr<Device> open(std::size_t number, int threads);

}  // namespace treadle::runtime::opencl
