// The sizes of a run, and what it found.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace treadle::linpack {

/// A bid for a pivot has 20 bits for its row.
inline constexpr std::int64_t max_order = 1'000'000;
inline constexpr std::int64_t max_block = 8192;

/// The `n + 1` columns of [A b] are cut into blocks. Step `k` has block `k` as its panel.
struct Problem {
  std::int64_t n = 0;
  std::int64_t block = 0;

  std::int64_t blocks() const { return n / block + 1; }
  std::int64_t steps() const { return (n + block - 1) / block; }
  std::int64_t columns_in(std::int64_t k) const { return std::min(block, n + 1 - k * block); }
  /// A panel lacks b.
  std::int64_t panel_width(std::int64_t k) const { return std::min(block, n - k * block); }
  double height(std::int64_t k) const { return static_cast<double>(n - k * block); }

  /// Of updating one column at step `k`.
  double column_flops(std::int64_t k) const {
    const auto width = static_cast<double>(panel_width(k));
    return (2 * height(k) - width) * width;
  }
  /// HPL's count for the steps from `k` on, with the substitution.
  double flops(std::int64_t k = 0) const {
    return (height(k) * 2 / 3 + 1.5) * height(k) * height(k);
  }
};

/// Some updates by one device.
struct Effort {
  double flops = 0;
  double seconds = 0;

  double rate() const { return seconds > 0 ? flops / seconds : 0; }
  void operator+=(const Effort& more) {
    flops += more.flops;
    seconds += more.seconds;
  }
};

/// How a run went, on real devices or in simulation.
struct Course {
  double seconds = 0;
  std::vector<double> panel_times;  ///< when each panel was ready
  std::vector<Effort> efforts;      ///< of each device
  std::int64_t moves = 0;           ///< of blocks between devices
};

}  // namespace treadle::linpack
