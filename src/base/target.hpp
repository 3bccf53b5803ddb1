// What the compiler knows about a device.
#pragma once

#include <compare>

namespace treadle {

struct Target {
  enum class Dialect { cpp, cuda, opencl };

  /// The room for the arrays of one team. OpenCL promises this much, and a CPU has it in cache.
  static constexpr int on_chip_bytes = 32 << 10;

  Dialect dialect = Dialect::cpp;
  int lanes = 1;              ///< the 32-bit values in a SIMD register, on a CPU
  int max_group_size = 1024;  ///< a power of two
  int max_team_size = 1024;
  /// Less on a device that has no more than that, since totals and scans need some too.
  int team_array_bytes = on_chip_bytes;
  int warp = 1;  ///< how many threads run in step and can trade values directly
  bool has_fma = true;
  bool polls = false;  ///< whether the caller can stop the code

  /// Whether iterations run as groups of threads, and not as SIMD lanes.
  bool has_groups() const { return dialect != Dialect::cpp; }
  /// Whether its float `min` and `max` order the zeros as Treadle does.
  bool has_exact_min() const { return dialect == Dialect::cuda; }
  /// OpenCL on a CPU makes better lanes of plain arithmetic.
  bool has_packed_bytes() const { return has_groups() && max_team_size > 1; }
  bool has_atomic_float_sums(bool is_on_chip) const {
    return is_on_chip ? dialect == Dialect::cuda : has_groups();
  }
  /// Whether a group that has started goes on while later ones wait for it.
  bool has_waiting_groups() const { return dialect == Dialect::cuda; }
  /// Whether a launch can have `small_limit` groups.
  bool has_large_grids() const { return dialect == Dialect::cuda; }
  /// Whether an array is passed as an address, to which the host can add.
  bool has_addresses() const { return dialect != Dialect::opencl; }
  bool has_barrier_votes() const { return dialect == Dialect::cuda; }

  auto operator<=>(const Target&) const = default;
};

}  // namespace treadle
