// What `@fast` allows. It is done once, before any loop is cloned, so that every copy of an
// iteration gives the same bits; vendors' compilers are given no such freedom.
#pragma once

#include "base/target.hpp"
#include "ir/function.hpp"

namespace treadle::passes {

/// Contracts products with sums, gathers constant factors, and divides by multiplying where the
/// divisor is the same for a whole kernel. With groups, f32 quotients and roots become the
/// hardware's approximations.
void use_fast_maths(ir::Function& kernel, const Target& target);

}  // namespace treadle::passes
