// A model as gprMax's input describes it, in SI units, with its positions rounded as gprMax does.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "gpr/waveform.hpp"

namespace treadle::gpr {

using Triple = std::array<double, 3>;

inline constexpr double light_speed = 299'792'458;
inline constexpr std::array<std::string_view, 6> component_names{"Ex", "Ey", "Ez",
                                                                 "Hx", "Hy", "Hz"};

struct Material {
  std::string name;
  double permittivity = 1;
  double conductivity = 0;
  double permeability = 1;
  double magnetic_loss = 0;
};

/// As `Shape` in gpr_media.tdl.
struct Solid {
  enum class Kind { box, sphere, cylinder };

  Kind kind = Kind::box;
  Triple a{};
  Triple b{};
  double radius = 0;
  std::int32_t material = 0;
  std::size_t line = 0;
};

struct Antenna {
  std::size_t line = 0;
  std::size_t component = 0;
  Triple position{};  ///< of that component in its Yee cell, for the first trace
  Triple step{};      ///< from trace to trace
};

struct Source {
  Antenna antenna;
  Waveform waveform;
  double start = 0;
  double stop = 0;
};

struct Channel {
  std::string name;  ///< as `rx1 Ez`
  Antenna antenna;
};

struct Model {
  /// Whether the model is two-dimensional, and does not change along this axis.
  bool is_flat(std::size_t axis) const { return size[axis] < 1.5 * cell[axis]; }

  std::string origin;
  std::string title;
  Triple size{};
  Triple cell{};
  std::array<std::int64_t, 6> borders{};  ///< cells, at the three low and the three high ends
  double time_window = 0;
  double stability_factor = 1;
  std::vector<Material> materials;  ///< free space, and then those that are used
  std::vector<Solid> solids;
  std::vector<Source> sources;
  std::vector<Channel> channels;
  std::vector<std::string> notes;  ///< about commands that were passed over
};

/// Each Error names `origin` and the line.
Model read_model(std::string_view text, const std::string& origin);

}  // namespace treadle::gpr
