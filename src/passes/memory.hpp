// From the value stage to the memory stage.
#pragma once

#include "ir/function.hpp"

namespace treadle::passes {

/// Marks the arrays whose zeros are never read, and makes a copy of an array that is not used again
/// into a move.
void avoid_fills_and_copies(ir::Function& function);

/// Gives each array one axis.
void flatten_arrays(ir::Function& function);

/// In host code: keeps small arrays that no kernel sees on the stack, releases the others after
/// their last use, and brings them to the host before their elements are touched there.
void place_host_arrays(ir::Function& function);

}  // namespace treadle::passes
