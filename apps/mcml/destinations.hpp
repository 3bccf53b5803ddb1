// Making sure, before any simulation, that every result has a file of its own.
#pragma once

#include <string>
#include <vector>

#include "mcml/run.hpp"

namespace treadle::mcml {

/// Throws, at the line that names it, for an output that cannot be written, is one of `inputs` or
/// belongs to an earlier run. `plot`, unless it is empty, is held to the same.
void require_destinations(const std::vector<Run>& runs, const std::string& plot,
                          const std::vector<std::string>& inputs,
                          const std::string& checkpoint = "");

}  // namespace treadle::mcml
