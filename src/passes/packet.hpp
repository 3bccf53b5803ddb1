// The body of a parallel loop for one packet of iterations, one in each SIMD lane.
//
// Values that are the same in every lane stay scalars, and control flow that is the same stays as
// it is. Elsewhere a mask holds the lanes that are running: effects obey it, and code that no lane
// needs is jumped over.
#pragma once

#include "analysis/divergence.hpp"
#include "ir/traverse.hpp"

namespace treadle::passes {

/// What the packets of a kernel have in common.
struct Lanes {
  int count;
  int jammed = 0;            ///< how many of them to jam, if the schedule says
  ir::Substitution totals;   ///< for a variable that the loop accumulates: one with a sum a lane
  ir::Substitution sharing;  ///< for an array that the kernel does: whether other threads update it
};

/// Appends the iterations of `loop` from `first` on, in the lanes of `mask`, which include lane 0.
void build_packet(ir::Builder& builder, ir::Id loop, const Lanes& lanes, ir::Id first, ir::Id mask);

}  // namespace treadle::passes
