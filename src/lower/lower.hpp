#pragma once

#include "check/term.hpp"
#include "lower/partials.hpp"
#include "lower/shared_arrays.hpp"

namespace treadle::lower {

/// The IR, in the value stage, of a function called from outside. Calls are expanded in place,
/// records are split into their leaves, views become index arithmetic, and each array expression
/// becomes one loop, together with the reduction that ends it.
///
/// Parameters and results are numbered slots: for each leaf, its extents and then the leaf itself.
/// The `inout` parameters follow the result. Throws a Diagnostic.
ir::Function lower(const check::Instance& entry, SharedArrays& shared, Chunks chunks);

}  // namespace treadle::lower
