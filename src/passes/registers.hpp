// Getting small arrays into registers.
#pragma once

#include "ir/function.hpp"

namespace treadle::passes {

/// Unrolls the counted loops of constant length that are marked `@unroll`, are tiny, or index a
/// small array. False if there were none.
bool unroll_loops(ir::Function& function);

/// Gives each element of a small array its own variable, if its subscripts are constants or it is
/// short enough to choose among the elements. False if there were none.
bool split_small_arrays(ir::Function& function);

}  // namespace treadle::passes
