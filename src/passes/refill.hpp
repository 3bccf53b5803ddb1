// Lane refill. An iteration of the form set-up, loop, finish keeps its lane for as long as its own
// loop runs, and no longer: the two loops become one, in each round of which an idle lane first
// sets up the next iteration that no lane has taken.
#pragma once

#include "passes/space.hpp"

namespace treadle::passes {

/// Appends the work of one lane or thread, made of the nodes of the kernel's parallel loop. It gets
/// its iterations by `ticket`. With `hides_idleness`, the test for an idle lane is made `opaque`.
void refill_lanes(ir::Builder& builder, const Kernel& kernel, const Space& space,
                  bool hides_idleness);

}  // namespace treadle::passes
