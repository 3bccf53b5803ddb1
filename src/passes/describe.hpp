// The part of a kernel's descriptor that is read off its code.
#pragma once

#include "passes/kernel.hpp"

namespace treadle::passes {

/// Fills in the place, the cost, how each array is accumulated, and which arguments the narrow
/// variant takes to be small: those that subscripts and the bounds of loops are worked out from.
void describe(Kernel& kernel);

}  // namespace treadle::passes
