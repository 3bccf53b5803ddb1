// Timing the default stream with events.
#pragma once

#include <memory>

#include "runtime/cuda/driver.hpp"
#include "runtime/observer.hpp"

namespace treadle::runtime::cuda {

std::unique_ptr<Stopwatch> make_stopwatch(Object context);

}  // namespace treadle::runtime::cuda
