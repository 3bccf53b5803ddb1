// Copies on a stream of their own, through pinned memory.
#pragma once

#include "runtime/cuda/driver.hpp"
#include "runtime/device.hpp"

namespace treadle::runtime::cuda {

/// Like its device, it lasts as long as the process.
std::unique_ptr<Channel> make_channel(Object context);

}  // namespace treadle::runtime::cuda
