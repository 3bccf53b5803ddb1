// The body of a parallel loop for one packet of iterations, one in each SIMD lane.
//
// Values that are the same in every lane stay scalars, and control flow that is the same stays as
// it is. Elsewhere a mask holds the lanes that are running: effects obey it, and code that no lane
// needs is jumped over.
#pragma once

#include "analysis/divergence.hpp"
#include "ir/traverse.hpp"

namespace treadle::passes {

/// What the packets of one loop have in common.
struct LaneLoop {
  ir::Id loop;
  int lanes;
  analysis::Divergence divergence;
  ir::Substitution totals;   ///< for a variable that the loop accumulates: one with a sum a lane
  ir::Substitution sharing;  ///< for such an array: whether other threads update it too
};

/// Appends the iterations from `first` on, in the lanes of `mask`, which include lane 0.
void build_packet(ir::Builder& builder, LaneLoop& loop, ir::Id first, ir::Id mask);

}  // namespace treadle::passes
