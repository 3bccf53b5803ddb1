// The CPU: threads, each running packets of SIMD lanes.
#pragma once

#include "runtime/device.hpp"

namespace treadle::runtime::cpu {

/// One for each instruction set, the widest first.
int core_count();
std::vector<Offer> offers();
/// With 0 threads, one for each core that the process may use.
std::shared_ptr<Device> open(std::size_t number, int threads);

}  // namespace treadle::runtime::cpu
