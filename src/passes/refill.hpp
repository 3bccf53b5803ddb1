// Lane refill. An iteration of the form set-up, loop, finish keeps its lane for as long as its own
// loop runs, and no longer. The lanes that run in step, a packet or a warp, repeat three phases:
//
//   the idle ones set up iterations that no lane has taken;
//   those in the loop run rounds of it, until a batch of them have left;
//   those that have left finish, and are idle.
//
// The phases end at votes. Without them, a GPU's compiler lets a warp fall apart for good.
#pragma once

#include "passes/space.hpp"

namespace treadle::passes {

/// What a failed check does. A thread must still come to the votes of its warp.
enum class Failure { ends_the_kernel, ends_one_lane };

/// Appends the work of one lane or thread, made of the nodes of the kernel's parallel loop. It gets
/// its iterations by `ticket`.
void refill_lanes(ir::Builder& builder, const Kernel& kernel, const Space& space, Failure failure);

}  // namespace treadle::passes
