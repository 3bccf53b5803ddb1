// Running Traffic through conflict.tdl.
#pragma once

#include "conflict/traffic.hpp"
#include "treadle/device.hpp"

namespace treadle::conflict {

/// As in conflict.tdl, with Prandini's rates.
struct Rules {
  double separation = 5;
  double vertical = 1000;
  double along_rate = 0.25;
  double cross_rate = 1.0 / 57;
  double cross_limit = 1;
  double after = 0;
  double threshold = 0.1;
};

struct Conflict {
  const Plan* first = nullptr;
  const Plan* second = nullptr;
  double probability = 0;
  double minutes = 0;
  double distance = 0;
};

/// Keeps what is flown in the next `seconds`, in legs that are short enough for conflict.tdl.
void cut_to_outlook(Traffic& traffic, double seconds);

/// The likeliest first, to three decimals, and then the soonest. They point into `traffic`.
std::vector<Conflict> detect(const Traffic& traffic, const Rules& rules, const Device& device);

}  // namespace treadle::conflict
