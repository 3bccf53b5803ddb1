// Keeping elements of arrays in registers across a loop.
#pragma once

#include "ir/function.hpp"

namespace treadle::passes {

/// In kernels: an element that every round of a counted loop changes is loaded before the loop and
/// stored after it.
void promote_elements(ir::Function& function);

}  // namespace treadle::passes
