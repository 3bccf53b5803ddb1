// The calls of wsn.tdl.
#pragma once

#include <functional>

#include "treadle/program.hpp"
#include "wsn/network.hpp"

namespace treadle::wsn {

struct Outcome {
  Value tallies;  ///< `[n]Tally` of wsn_radio.tdl
  /// Without compiling: on the clock, and over all threads.
  double seconds = 0;
  double processor_seconds = 0;
};

/// `report` is told now and then how many more slots have run.
Outcome simulate(const Network& network, const Device& device,
                 const std::function<void(std::int64_t)>& report);

/// The arrays `error`, of a bit, and `arrival`, of a packet, at ratios in dB.
Value error_rates(const std::vector<double>& ratios_db, const Reception& reception,
                  const Device& device);

/// Those of the gain file, or those within range.
std::vector<Link> links_of(const Network& network, const Device& device);

}  // namespace treadle::wsn
