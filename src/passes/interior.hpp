// The part of a row in which no clamp, border test or bounds check has any effect.
#pragma once

#include "ir/builder.hpp"

namespace treadle::passes {

struct Interior {
  ir::Id loop;   ///< a copy of the row's loop without them, which stands in no region
  ir::Id begin;  ///< the first index at which the copy is right, as an i64
  ir::Id end;
};

/// `row` is a legal parallel loop with one index. Appends the computation of the bounds. None if
/// nothing would be simpler.
std::optional<Interior> find_interior(ir::Builder& builder, ir::Id row);

}  // namespace treadle::passes
