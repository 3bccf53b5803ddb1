// Running `prefix_add` in parallel.
#pragma once

#include "analysis/races.hpp"
#include "base/target.hpp"
#include "ir/builder.hpp"

namespace treadle::passes {

/// Splits each kernel whose iterations share a prefix sum into three: the totals of blocks of
/// iterations, their scan, and a replay in which each block starts from its own sum. Where groups
/// can wait, light loops and teams take one kernel that looks back. A loop that cannot be split
/// gets `pins.serial`, and the reason as its name.
///
/// Each Op::prefix that remains is the only one on its variable in an inner parallel loop, and
/// stands at the top level of that loop's body, where no exit precedes it. The variable has 32 or
/// 64 bits, and is declared between the levels. `accumulations` gains those of the new loops, and
/// loses the prefix sums.
void split_prefix_sums(ir::Function& function, std::vector<analysis::Accumulation>& accumulations,
                       const Target& target);

/// Appends a prefix sum as a load, an addition and a store, and gives its result.
ir::Id prefix_in_order(ir::Builder& builder, const ir::Node& prefix);

}  // namespace treadle::passes
