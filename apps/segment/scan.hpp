// The picture or volume to segment, its seeds, and its mask.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "formats/nrrd.hpp"
#include "harness/output_files.hpp"

namespace treadle::segment {

/// As (z, y, x).
using Voxel = std::array<std::int32_t, 3>;

struct Scan {
  std::string path;
  std::int64_t axes = 0;  ///< 2 or 3
  Value samples;          ///< `[d, h, w, channels]f32`, with a depth of 1 for a picture
  formats::Placement placement;
  std::string data_path;  ///< the file that a detached NRRD header names

  std::int64_t channels() const { return samples.shape()[3]; }
  /// Without the channels, and for a picture without the depth.
  Shape shape() const;
  /// As "width x height x depth".
  std::string size_text() const;
  std::span<const float> values_at(Voxel voxel) const;
};

/// `has_colour` says that an array's last axis is channels, which an image format says itself.
Scan parse_scan(std::string_view contents, const std::string& path, bool has_colour);
Scan read_scan(const std::string& path, bool has_colour);

/// From `x,y` or `x,y,z`. Throws unless it is in the scan.
Voxel voxel_at(const std::vector<double>& place, const Scan& scan);
/// The voxels that are not zero in a file of the scan's size.
std::vector<Voxel> marked_voxels(const std::string& path, const Scan& scan);
/// The voxels of the scan within `radius` of `centre`.
std::vector<Voxel> ball(Voxel centre, double radius, const Scan& scan);

/// Throws unless the format of `path` can hold the scan's mask.
void require_mask_format(const std::string& path, const Scan& scan);
/// White in an image, and 1 in an array. NRRD keeps the scan's place in space.
void add_mask(harness::OutputFiles& files, const std::string& path, const Value& region,
              const Scan& scan);

/// Whether `path` names a format of images, as opposed to one of arrays.
bool is_image(const std::string& path);

}  // namespace treadle::segment
