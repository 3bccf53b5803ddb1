// One simulation as an .mci file asks for it. Lengths are in cm.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace treadle::mcml {

struct Layer {
  double n = 1;
  double mua = 0;
  double mus = 0;
  double g = 0;
  double thickness = 0;
  bool operator==(const Layer&) const = default;
};

struct Grid {
  double dz = 0;
  double dr = 0;
  std::int32_t nz = 0;
  std::int32_t nr = 0;
  std::int32_t na = 0;
  bool operator==(const Grid&) const = default;
};

struct Run {
  std::string output;
  std::string place;           ///< `file:line` of the output's name
  bool marked_binary = false;  ///< the flag B, which changes only the output's first word
  std::int64_t photons = 0;
  Grid grid;
  double n_above = 1;
  std::vector<Layer> layers;
  double n_below = 1;
};

}  // namespace treadle::mcml
