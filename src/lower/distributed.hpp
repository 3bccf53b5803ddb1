// `@distributed`: a loop whose first range is shared among the ranks.
#pragma once

#include "ir/builder.hpp"

namespace treadle::lower {

/// Runs `lower_loop`, which appends a parallel loop, and has each rank run that on the chunks that
/// it is dealt. What the loop accumulates is then merged, so all ranks have the whole result.
/// Throws a Diagnostic unless it only reads and accumulates.
ir::Id distributed(ir::Builder& b, const std::function<ir::Id()>& lower_loop);

}  // namespace treadle::lower
