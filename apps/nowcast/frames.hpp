// Radar frames: their times, and their values in dBZ.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "treadle/value.hpp"

namespace treadle::nowcast {

/// dBZ = gain * value + offset. What is not given follows from a file's type.
struct Coding {
  std::optional<double> gain;
  std::optional<double> offset;
  std::optional<double> no_data;
};

/// `[h, w]f32` in dBZ, with NaN for no data.
Value read_frame(const std::string& path, const Coding& coding);
/// As dBZ where the format has floats, and otherwise as the bytes that `read_frame` assumes.
Value stored_frame(const std::string& path, const Value& frame);

struct Moment {
  std::string path;
  double minute = 0;  ///< after the latest input
};

struct Schedule {
  std::vector<Moment> inputs;    ///< from the earliest
  std::vector<Moment> observed;  ///< each at one of the leads
  std::vector<double> leads;     ///< rising
};

/// Takes the times from the names. With an `interval`, the inputs are instead that far apart as
/// given, and `observed` are at the `leads`.
Schedule plan(const std::vector<std::string>& inputs, const std::vector<std::string>& observed,
              std::vector<double> leads, std::optional<double> interval);

}  // namespace treadle::nowcast
