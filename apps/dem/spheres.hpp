// Spheres as files have them, in any consistent units.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace treadle::dem {

using Vector = std::array<double, 3>;

inline constexpr std::int64_t most_spheres = 100'000'000;
/// Within these, the products of a contact fit `f32`.
inline constexpr double least_diameter = 1e-7;
inline constexpr double most_diameter = 1e4;
inline constexpr double least_mass = 1e-19;
inline constexpr double most_mass = 1e16;

struct Sphere {
  std::int64_t id = 0;
  std::int64_t type = 1;
  double diameter = 0;
  double density = 0;
  Vector position{};
  Vector velocity{};
  Vector spin{};

  double mass() const { return 0.5235987755982988 * density * diameter * diameter * diameter; }
};

struct Bounds {
  Vector low{};
  Vector high{};
};

/// In rising order of id.
struct Spheres {
  std::vector<Sphere> all;
  std::int64_t types = 1;
  Bounds box;
};

}  // namespace treadle::dem
