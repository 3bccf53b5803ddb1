// Keeping a loop's counter out of the way of the mask of lanes.
#pragma once

#include "ir/function.hpp"

namespace treadle::passes {

/// A counter that outlives its loop stops in each lane that leaves, so every round would wait for
/// the last one's mask. This gives the loop a twin of it to read, which runs on in all the lanes.
void twin_counters(ir::Function& function, ir::Id parallel_loop);

}  // namespace treadle::passes
