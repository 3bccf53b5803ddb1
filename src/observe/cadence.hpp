// Which launches of a kernel get timed. Timing one holds up a device's queue for about 2 µs, so a
// short kernel whose time has settled is timed only now and then.
#pragma once

#include <cstdint>
#include <optional>

namespace treadle::observe {

class Cadence {
 public:
  /// The seconds to assume for the next launch, or nothing if it is to be timed.
  std::optional<double> estimate(std::int64_t iterations);
  /// The time of a launch, which may be heard of much later.
  void hear(std::int64_t iterations, double seconds);

 private:
  std::int64_t iterations_ = 0;
  int alike_ = 0;  ///< how many of the latest times are near their mean
  double mean_ = 0;
  int untimed_ = 0;  ///< since the last that was timed
};

}  // namespace treadle::observe
