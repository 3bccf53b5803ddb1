// A volume and its transfer function, from their files.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "formats/nrrd.hpp"

namespace treadle::volume {

struct Scan {
  Value voxels;  ///< `[z, y, x]f32`, all finite
  /// The steps of x, y and z, one a row, towards a patient's left, back and head.
  std::vector<double> axes;
  std::size_t replaced = 0;  ///< voxels that were NaN or infinite
  double least = 0;
  double greatest = 0;

  double spacing(std::size_t axis) const;
  /// The longest diagonal.
  double diameter() const;
  /// The least value but one, since scanners pad a slice with a value far below all that they
  /// measure.
  double dim() const;
  /// The value that a thousandth of the voxels pass, or the greatest if that is the least.
  double bright() const;
};

/// A NRRD file, or any other that holds three axes.
formats::Raster read_volume(const std::string& path);
/// `spacing` is empty, or replaces the file's for x, y and z.
Scan scan_of(const formats::Raster& raster, const std::vector<double>& spacing,
             const std::string& origin);

/// Value, red, green, blue and opacity, as in volume_scan.Point.
using Points = std::vector<std::array<double, 5>>;

Points read_points(const std::string& path);
/// Clear up to `low`, then through the colours of flesh to dense white at `high`.
Points ramp(double low, double high);
Value value_of(const Points& points);

}  // namespace treadle::volume
