// Keeping a CPU's memory bus busy through the phases of a team.
#pragma once

#include "ir/function.hpp"

namespace treadle::passes {

/// An inner loop that only reads again what an earlier one read leaves the bus idle. This has it
/// ask for what the later loops will touch, and for what the next outer iteration reads first.
void prefetch_across_phases(ir::Function& function, ir::Id outer_loop);

/// A store whose index is a cursor from a table, as in a partition into buckets, is one of more
/// streams than the processor follows. Each asks for the line after its own.
void prefetch_ahead_of_cursors(ir::Function& function);

}  // namespace treadle::passes
