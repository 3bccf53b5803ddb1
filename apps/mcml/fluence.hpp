// The picture of a run's fluence.
#pragma once

#include "harness/plot.hpp"
#include "mcml/run.hpp"
#include "treadle/value.hpp"

namespace treadle::mcml {

/// Shows the part of the grid that light reaches. The last ring and slice are left out where they
/// also hold what lies beyond the grid, as they are then no densities.
harness::Heatmap fluence_map(const Run& run, const Value& result);

}  // namespace treadle::mcml
