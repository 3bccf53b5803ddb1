// Running a Model through radiation.tdl.
#pragma once

#include "radiation/model.hpp"
#include "treadle/device.hpp"

namespace treadle::radiation {

struct Effort {
  std::int64_t bundles = 5'000'000;
  std::int64_t rays = 65'536;  ///< for each gauge
  std::uint64_t seed = 1;
};

struct Estimate {
  double value = 0;
  double error = 0;  ///< one standard error
};

/// What some cells or faces emit and absorb.
struct Balance {
  double emitted = 0;
  std::int64_t ends = 0;  ///< of bundles
};

/// Cells are counted from 0 along each axis. The faces of the walls are at -1, and after the last.
class Exchange {
 public:
  using Cell = std::array<std::int64_t, 3>;

  Exchange(const Value& result, std::int64_t bundles);

  Balance at(const Cell& cell) const;
  /// Over the cells from `first` up to `end`.
  Balance within(const Cell& first, const Cell& end) const;
  Balance gas() const { return within({}, cells_); }
  /// The `first` and `end` of a wall's faces.
  std::pair<Cell, Cell> faces(std::size_t side) const;
  Balance wall(std::size_t side) const;
  /// In kW. The error is binomial, and so errs high: the bundles start more evenly than at random.
  Estimate absorbed(const Balance& balance) const;
  double power() const { return power_; }
  std::int64_t bundles() const { return bundles_; }

 private:
  Value emitted_;
  Value ends_;
  Cell cells_;
  double power_;
  std::int64_t bundles_;
};

struct Outcome {
  Exchange exchange;
  std::vector<Estimate> gauges;
  double flame_absorption = 0;
  double seconds = 0;
};

Outcome simulate(const Model& model, const Effort& effort, const Device& device);

}  // namespace treadle::radiation
