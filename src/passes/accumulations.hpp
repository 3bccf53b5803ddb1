// Giving accumulations a shadow: storage that stands in for the target during the loop, and is
// folded into it afterwards.
#pragma once

#include "analysis/races.hpp"

namespace treadle::passes {

/// Accumulates f32 sums and products in f64, so that they do not stall. This is part of their
/// meaning, so the interpreter runs it too. `accumulations` is updated to name the shadows.
void widen_float_sums(ir::Function& function, std::vector<analysis::Accumulation>& accumulations);

/// Moves each prefix sum to storage of 32 or 64 bits, without the axes whose subscripts never vary.
void localise_prefix_sums(ir::Function& function,
                          std::vector<analysis::Accumulation>& accumulations);

/// Leaves devices few kinds of accumulation to implement: those on integers of 32 or 64 bits, and
/// f64 sums and products. One whose subscripts never vary goes to a variable.
/// Every update that the function still has must be an accumulation of a loop around it.
void regularise_accumulations(ir::Function& function);

}  // namespace treadle::passes
