// Loops that were shaped for one kind of device, made fit for another that shares them.
#pragma once

#include "base/target.hpp"
#include "ir/function.hpp"

namespace treadle::passes {

/// A function in the value stage as one guest has it. What stands outside its parallel loops has
/// the same ids as in the function that it was made from.
struct Guest {
  Target target;
  ir::Function function;
};

/// Keeps `choose_levels` from settling the branches that choose a GPU's approximate maths.
void leave_maths_open(ir::Function& function);
void settle_maths(ir::Function& function, const Target& target);

/// `function` has not had its team arrays arranged.
Guest guest_of(ir::Function function, const Target& target);

}  // namespace treadle::passes
