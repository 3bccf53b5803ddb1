// What the passes made of each loop, in words.
#pragma once

#include <string>

#include "passes/pipeline.hpp"

namespace treadle::passes {

/// A paragraph for each kernel, and for each parallel loop of the host that runs in order.
std::string explain(const Split& split, const Target& target, bool has_guests);

}  // namespace treadle::passes
