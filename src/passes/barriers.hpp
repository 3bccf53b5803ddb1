// Where the threads of a group must wait for each other.
#pragma once

#include <set>

#include "ir/function.hpp"

namespace treadle::passes {

/// The constructs that all of a group's threads run alike, so that a barrier may stand in them.
struct Lockstep {
  std::set<ir::Id> constructs;
  /// The one among them whose rounds are outer iterations. Those share only the group's own memory.
  ir::Id outer_loop = ir::Id::none;
};

/// Puts a barrier between any two statements of which one writes an array that the other touches.
void place_barriers(ir::Function& function, const Lockstep& lockstep);

}  // namespace treadle::passes
