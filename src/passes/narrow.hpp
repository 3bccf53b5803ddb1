// 32-bit indices.
#pragma once

#include "passes/kernel.hpp"

namespace treadle::passes {

/// Makes the narrow variant of a kernel: its subscripts, and each i64 that fits once the small
/// arguments are known to be small, are computed in 32 bits.
void narrow_indices(Kernel& kernel);

}  // namespace treadle::passes
