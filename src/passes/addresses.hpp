// The scalar arithmetic behind a CPU's accesses.
#pragma once

#include "ir/function.hpp"

namespace treadle::passes {

/// Computes the sums in each scalar subscript in 64 bits, with their constants last. The C++
/// compiler can then fold those into its instructions, which a 32-bit sum that may wrap forbids.
void widen_addresses(ir::Function& function);

}  // namespace treadle::passes
