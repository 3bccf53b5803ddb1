// Which parallel loops stay parallel.
#pragma once

#include "analysis/races.hpp"
#include "base/target.hpp"

namespace treadle::passes {

/// Keeps the outermost parallel loops that are not `@serial`, which will be kernels, and runs the
/// others in order. The updates that remain are accumulations of a kernel. Settles `device.is_gpu`.
void choose_levels(ir::Function& function, const std::vector<analysis::Accumulation>& accumulations,
                   const Target& target);

/// Makes the ranges of a parallel loop from number `first` on into counted loops.
void run_in_order(ir::Function& function, ir::Id loop, std::size_t first = 0);

}  // namespace treadle::passes
