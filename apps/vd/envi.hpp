// ENVI's format: a header of text, and beside it a file of raw samples.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "treadle/value.hpp"

namespace treadle::vd {

struct Cube {
  std::vector<std::string> paths;  ///< the files that it came from
  Value samples;                   ///< `[pixels, bands]`, of the stored type
  std::vector<bool> is_good;       ///< for each band
  std::optional<double> no_data;
};

/// `path` is either file. An Error names the file, the line if there is one, and the cause.
Cube read_envi(const std::string& path);

}  // namespace treadle::vd
