// Atomic operations for groups of threads.
#pragma once

#include "base/target.hpp"
#include "ir/builder.hpp"

namespace treadle::passes {

/// Joins `value` to an element and gives its old value, by swaps if the device has no instruction.
ir::Id atomically(ir::Builder& builder, const Target& target, ir::Op combine, ir::Id array,
                  ir::Id value, ir::Id index);

}  // namespace treadle::passes
