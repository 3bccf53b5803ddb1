// The sharing rules on made-up devices, with a modelled clock. Nothing is computed.
#pragma once

#include "linpack/sharing.hpp"

namespace treadle::linpack {

/// A device's flops a second in each of some equal parts of the work.
using Pace = std::vector<double>;

/// `Rule::experience` starts from an earlier run on the same devices, with other noise.
Course simulate(const Problem& problem, Rule rule, const std::vector<Pace>& devices);

/// The seconds at the sum of the rates, with no wait and no transfer.
double ideal_seconds(const Problem& problem, const std::vector<Pace>& devices);

}  // namespace treadle::linpack
