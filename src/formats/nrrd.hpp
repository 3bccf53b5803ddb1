// Teem's Nearly Raw Raster Data, versions 1 to 5, with the header attached or detached.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "treadle/value.hpp"

namespace treadle::formats {

constexpr std::size_t max_nrrd_bytes = std::size_t{64} << 30;

/// Where samples lie. Axes are in the array's order, the slowest first, which is the reverse of
/// the header's. What a file does not state is empty.
struct Placement {
  /// The distance between samples along each axis. It is NaN for an axis that has none.
  std::vector<double> spacing;
  std::string space;  ///< such as `left-posterior-superior`, with `LPS` and the like spelled out
  /// The step in that space along each axis. It is empty for an axis such as that of colour.
  std::vector<std::vector<double>> directions;
  std::vector<double> origin;  ///< the centre of the first sample
};

struct Raster {
  Value samples;  ///< of the file's own type
  Placement placement;
  std::string data_path;  ///< the file that a detached header names
};

/// A detached header's data is looked for beside `path`.
Raster read_raster(std::string_view contents, const std::string& path);
/// One file, compressed with gzip. `bool` becomes `u8`.
std::string write_raster(const Value& samples, const Placement& placement);

/// Converts the elements as `convert` does.
Value read_nrrd(std::string_view contents, const Type& type, const std::string& origin);
bool nrrd_holds(const Type& type);
std::string write_nrrd(const Value& value, const Type& type);

}  // namespace treadle::formats
