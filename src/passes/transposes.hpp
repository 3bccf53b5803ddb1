// Loops that read an array across its rows.
#pragma once

#include "base/target.hpp"
#include "ir/function.hpp"

namespace treadle::passes {

/// Orders the ranges of each light kernel so that neighbours write neighbouring elements. One that
/// then reads across rows becomes a loop of teams, each of which first copies a tile along them.
void tile_transposes(ir::Function& function, const Target& target);

}  // namespace treadle::passes
