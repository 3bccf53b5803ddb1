// Whether a nest of parallel loops runs as teams.
#pragma once

#include "base/target.hpp"
#include "ir/function.hpp"

namespace treadle::passes {

/// Makes each nest one loop, or a loop of teams with their size pinned, or runs its inner loops in
/// order. Where the best form depends on sizes, the host chooses among copies.
void choose_teams(ir::Function& function, const Target& target);

}  // namespace treadle::passes
