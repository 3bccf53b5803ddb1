// Which parallel loops stay parallel.
#pragma once

#include "analysis/races.hpp"
#include "base/target.hpp"

namespace treadle::passes {

/// The parallel loops around a node: a kernel's, and one inside that.
struct Levels {
  ir::Id kernel = ir::Id::none;
  ir::Id inner = ir::Id::none;

  ir::Id nearest() const { return inner != ir::Id::none ? inner : kernel; }
};
ir::SideTable<Levels> levels_of(const ir::Function& function);

/// Keeps two levels of the parallel loops that are not `@serial`, and runs the others in order. The
/// updates that remain are accumulations of one of the two. Settles the `device` constants.
void choose_levels(ir::Function& function, const std::vector<analysis::Accumulation>& accumulations,
                   const Target& target);

/// Makes a parallel loop into counted loops. Its name keeps the `reason`, for `treadle explain`.
void run_in_order(ir::Function& function, ir::Id loop, std::string reason);

/// Makes loads and stores of the updates, prefix sums and atomics whose loop now runs in order.
void settle_ordered_accesses(ir::Function& function);

bool has_parallel(const ir::Function& function, const ir::Region& region);

}  // namespace treadle::passes
