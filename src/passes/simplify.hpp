// The passes that tidy a function in either stage. Surviving nodes keep their ids.
#pragma once

#include "ir/function.hpp"

namespace treadle::passes {

/// Folds constants, shares equal values, replaces loads of variables by the values stored, removes
/// needless blocks and exits, and turns small branches into selections.
void simplify(ir::Function& function);

/// The same, for the body of one loop that stands in no region.
void simplify_loop(ir::Function& function, ir::Id loop);

/// Removes values that nothing uses and, unless `keep_writes`, storage that nothing reads.
void remove_dead_code(ir::Function& function, bool keep_writes = false);

/// Both, until little is left to gain.
void tidy(ir::Function& function);

/// The form that the race rules are judged on. It is the same for every device.
void normalise(ir::Function& function);

}  // namespace treadle::passes
