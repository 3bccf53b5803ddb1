// Unroll and jam: several iterations of a parallel loop as one piece of code.
#pragma once

#include "ir/traverse.hpp"

namespace treadle::passes {

/// Appends `statements` once for each of `copies`, which give indices their values. The copies
/// share each counted loop and branch that runs alike in all, so that their work there overlaps
/// and their common loads are made once.
void jam(ir::Builder& builder, std::span<const ir::Id> statements,
         std::vector<ir::Substitution> copies);

/// How many variables the busiest loop that iterations along `index` could share would carry for
/// each of them. 0 if there is no such loop, or if they cannot be interleaved.
int carried_when_jammed(const ir::Function& function, const ir::Node& loop, ir::Id index);

/// Whether an inner loop reads packets along the last range that are the same for every `index`.
bool shares_packets(const ir::Function& function, const ir::Node& loop, ir::Id index);

}  // namespace treadle::passes
