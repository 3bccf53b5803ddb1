// The heuristics that fill a schedule.
#pragma once

#include "base/target.hpp"
#include "passes/kernel.hpp"

namespace treadle::passes {

Schedule choose_schedule(const Kernel& kernel, const Target& target);

}  // namespace treadle::passes
