// A radiation scenario, checked. Units are m, K and kW.
#pragma once

#include <optional>

#include "harness/scenario.hpp"
#include "treadle/value.hpp"

namespace treadle::radiation {

using Triple = std::array<double, 3>;

inline constexpr std::array<std::string_view, 6> wall_names{"x_low",  "x_high", "y_low",
                                                            "y_high", "z_low",  "z_high"};

struct Wall {
  double temperature = 0;
  double emissivity = 1;
  bool is_mirror = false;
};

struct Zone {
  /// In the order of radiation.tdl.
  enum class Shape { box, sphere, cylinder, cone };

  harness::Field place;  ///< for messages
  Shape shape = Shape::box;
  Triple low{};
  Triple high{};
  double absorption = 0;
  std::vector<std::array<double, 2>> temperatures;  ///< at rising heights above `low`
};

/// A cone whose absorption is fitted, so that it radiates `power`.
struct Fire {
  Zone flame;
  double power = 0;
};

struct Gauge {
  std::string name;
  Triple position{};
  Triple normal{};               ///< of length 1
  std::vector<double> measured;  ///< a flux and its uncertainty, or nothing
};

struct Model {
  /// `scenario` must outlive it.
  explicit Model(const harness::Scenario& scenario);

  Shape shape() const { return {cells[2], cells[1], cells[0]}; }
  double cell_size(std::size_t axis) const { return (high[axis] - low[axis]) / cells[axis]; }
  double wall_area(std::size_t side) const;

  harness::Field root;
  std::string description;
  Triple low{};
  Triple high{};
  std::array<std::int64_t, 3> cells{};
  Value absorption;  ///< before the zones and the fire
  Value temperature;
  std::vector<std::string> files;  ///< that those came from
  std::array<Wall, 6> walls;
  std::vector<Zone> zones;
  std::optional<Fire> fire;
  std::vector<Gauge> gauges;
};

}  // namespace treadle::radiation
