// Carrying out a schedule: from a kernel's parallel loop to the code of one thread.
// The function must be legal for the target, and stays so.
#pragma once

#include "base/target.hpp"
#include "passes/kernel.hpp"

namespace treadle::passes {

/// For a CPU thread: rows of the last range, a packet of SIMD lanes at a time.
void map_to_lanes(Kernel& kernel, const Target& target, Variant variant);

/// For a thread of a group: iterations a grid apart, with accumulations gathered on chip.
void map_to_threads(Kernel& kernel, const Target& target, Variant variant);

}  // namespace treadle::passes
