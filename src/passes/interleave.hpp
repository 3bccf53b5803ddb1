// Whole packets and shuffles, in place of gathers and scatters of neighbouring elements.
#pragma once

#include "ir/function.hpp"

namespace treadle::passes {

/// Finds the accesses of a kernel for SIMD lanes that differ only by a constant in their index, and
/// together cover whole packets: the parts of complex numbers or pixels, and blocks that are
/// transposed. Lanes that gather rows of a table load each row at once. False if there were none.
bool interleave_accesses(ir::Function& function, int lanes);

}  // namespace treadle::passes
