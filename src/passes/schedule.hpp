// The heuristics that fill a schedule.
#pragma once

#include "base/target.hpp"
#include "passes/kernel.hpp"

namespace treadle::passes {

Schedule choose_schedule(const Kernel& kernel, const Target& target);

/// Whether an inner loop of a team does little but move data.
bool is_light_phase(const ir::Function& function, const ir::Node& loop);

}  // namespace treadle::passes
