// Prefix sums across teams in one pass (Merrill and Garland's decoupled look-back).
//
// Each team posts its addend on a board, adds up what the teams before it have posted until it
// meets a finished sum, and posts its own sum. Teams take their iterations by ticket, so that all
// those that one waits for have started.
#pragma once

#include <set>

#include "ir/builder.hpp"

namespace treadle::passes {

/// Whether `loop` is pinned to teams of a warp or more, each of which reaches exactly one prefix
/// sum of each of the `shared` variables.
bool can_look_back(const ir::Function& function, ir::Id loop, const std::set<ir::Id>& shared,
                   int warp);

/// Places such a loop, with look-backs for those prefix sums. An iteration has two elements of a
/// board, and the two before them all count the tickets.
void place_with_look_back(ir::Builder& builder, ir::Id loop, const std::set<ir::Id>& shared);

/// The board of the first look-back in `region`, or none.
ir::Id find_board(const ir::Function& function, const ir::Region& region);

}  // namespace treadle::passes
