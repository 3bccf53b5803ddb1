// A rough count of the work in a piece of code, for heuristics.
#pragma once

#include "ir/function.hpp"

namespace treadle::analysis {

/// In simple operations, with both arms of each branch. A loop whose length is not a constant
/// counts as a few rounds.
double cost_of(const ir::Function& function, std::span<const ir::Id> nodes);

/// How often the body of `node` runs, by the same guess.
double expected_rounds(const ir::Function& function, const ir::Node& node);
/// The number of rounds of an index whose bounds are constants.
std::optional<std::int64_t> constant_rounds(const ir::Function& function, ir::Id index);
bool has_unknown_rounds(const ir::Function& function, const ir::Region& region);

}  // namespace treadle::analysis
