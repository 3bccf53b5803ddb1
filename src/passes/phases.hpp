// A loop of teams, as the code of one thread of a group.
//
// Every thread runs the code between the levels, and so has its own copy of the variables there;
// the first thread alone has its effects. Each inner loop is a phase, whose iterations are dealt
// out among the threads. A phase that can fail ends with a vote, so the group gives up as one.
#pragma once

#include "passes/barriers.hpp"
#include "passes/collectives.hpp"
#include "passes/kernel.hpp"

namespace treadle::passes {

struct Team {
  const Target& target;
  int size;
  ir::Id thread;  ///< an i32
  Collectives& collectives;
  Lockstep& lockstep;
  ir::Id work;  ///< the block that a failure leaves
};

/// Gives a private array that holds the parts of a thread's iterations room for all of them.
void size_register_arrays(ir::Function& function, const ir::Region& declarations, int team_size);

/// Rewrites the statements of one outer iteration.
void map_phases(ir::Function& function, ir::Region& statements, const Team& team);

}  // namespace treadle::passes
