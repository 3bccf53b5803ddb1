#include "segment/scan.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/files.hpp"
#include "formats/convert.hpp"
#include "formats/format.hpp"
#include "formats/gzip.hpp"
#include "formats/image.hpp"
#include "formats/images/pixels.hpp"
#include "formats/npy.hpp"
#include "formats/numbers.hpp"
#include "harness/options.hpp"

namespace treadle::segment {
namespace {

constexpr std::int64_t max_channels = 4;
constexpr std::size_t max_samples = std::size_t{1} << 31;

const formats::Format& typed_format(const std::string& path) {
  const formats::Format* format = formats::find_format(path);
  if (format == nullptr || !format->is_typed) {
    throw Error(fmt::format(
        "{}: the name must end in .nrrd, .npy or that of an image, such as .png or .tif", path));
  }
  return *format;
}

Type any_array(std::size_t rank) {
  return {.kind = Type::Kind::parameter, .shape = Shape(rank, any_size), .name = "T"};
}

/// Grey that was saved as colour, and alpha that is opaque, say nothing.
Value with_fewest_channels(const Value& image) {
  for (const std::int64_t channels : {1, 3}) {
    try {
      if (channels < image.shape()[2]) return formats::with_channels(image, channels);
    } catch (const Error&) {
      continue;
    }
  }
  return image;
}

formats::Raster raster_in(std::string_view contents, const std::string& path) {
  const formats::Format& format = typed_format(path);
  if (format.extension == ".nrrd") return formats::read_raster(contents, path);
  if (is_image(path)) return {with_fewest_channels(format.read(contents, any_array(3), path))};
  return {format.read(contents, any_array(formats::npy_type(contents, path).shape.size()), path)};
}

}  // namespace

bool is_image(const std::string& path) { return typed_format(path).holds == formats::image_holds; }

Shape Scan::shape() const { return {samples.shape().end() - 1 - axes, samples.shape().end() - 1}; }

std::string Scan::size_text() const {
  const Shape sides = shape();
  return fmt::format("{}", fmt::join(sides.rbegin(), sides.rend(), " x "));
}

std::span<const float> Scan::values_at(Voxel voxel) const {
  const Shape& sides = samples.shape();
  const std::int64_t index = (voxel[0] * sides[1] + voxel[1]) * sides[2] + voxel[2];
  return samples.elements<float>().subspan(index * channels(), channels());
}

Scan parse_scan(std::string_view contents, const std::string& path, bool has_colour) {
  formats::Raster raster = raster_in(contents, path);
  Shape shape = raster.samples.shape();
  if (!has_colour && !is_image(path)) shape.push_back(1);
  const std::int64_t axes = std::ssize(shape) - 1;
  if ((axes != 2 && axes != 3) || shape.back() > max_channels) {
    throw Error(fmt::format(
        "{}: its shape is ({}), but it needs 2 or 3 axes, and with --colour up to {} channels last",
        path, fmt::join(raster.samples.shape(), ", "), max_channels));
  }
  if (raster.samples.count() == 0 || raster.samples.count() >= max_samples) {
    throw Error(fmt::format("{}: it has {} samples, and needs from 1 to {}", path,
                            raster.samples.count(), max_samples - 1));
  }
  if (axes == 2) shape.insert(shape.begin(), 1);
  formats::Placement& placement = raster.placement;
  if (!placement.spacing.empty()) placement.spacing.resize(axes);
  if (!placement.directions.empty()) placement.directions.resize(axes);
  const Value floats = formats::convert(raster.samples, Scalar::f32, path);
  return {path, axes, {Scalar::f32, shape, floats.buffer()}, placement, raster.data_path};
}

Scan read_scan(const std::string& path, bool has_colour) {
  return parse_scan(formats::read_unpacked(path, typed_format(path).max_bytes), path, has_colour);
}

Voxel voxel_at(const std::vector<double>& place, const Scan& scan) {
  const std::string given = fmt::format("--seed {}", fmt::join(place, ","));
  const Shape& sides = scan.samples.shape();
  if (std::ssize(place) != scan.axes) {
    throw harness::UsageError(fmt::format("{}: {} is {}, so a seed is {}{}", given, scan.path,
                                          scan.size_text(), scan.axes == 2 ? "x,y" : "x,y,z",
                                          scan.axes == 3 && sides[2] <= max_channels
                                              ? "; if its last axis is colour, give --colour"
                                              : ""));
  }
  Voxel voxel{};
  for (std::size_t axis = 0; axis < place.size(); ++axis) {
    const double index = place[axis];
    if (index != std::floor(index) || index < 0 || index >= static_cast<double>(sides[2 - axis])) {
      throw Error(fmt::format("{}: {} is {}, so {} is a whole number from 0 to {}", given,
                              scan.path, scan.size_text(), "xyz"[axis], sides[2 - axis] - 1));
    }
    voxel[2 - axis] = static_cast<std::int32_t>(index);
  }
  return voxel;
}

std::vector<Voxel> marked_voxels(const std::string& path, const Scan& scan) {
  const Scan marks = read_scan(path, false);
  if (marks.shape() != scan.shape()) {
    throw Error(fmt::format("{} is {}, but {} is {}", path, marks.size_text(), scan.path,
                            scan.size_text()));
  }
  const Shape& sides = marks.samples.shape();
  const std::span<const float> values = marks.samples.elements<float>();
  // A layer of a paint program is marked where it is not clear, whatever its colour.
  const bool has_alpha = marks.channels() % 2 == 0;
  std::vector<Voxel> voxels;
  for (std::int64_t i = 0; i < std::ssize(values) / marks.channels(); ++i) {
    const auto own = values.subspan(i * marks.channels(), marks.channels());
    if (std::ranges::none_of(has_alpha ? own.last(1) : own,
                             [](float v) { return std::abs(v) > 0; }))
      continue;
    voxels.push_back({static_cast<std::int32_t>(i / sides[2] / sides[1]),
                      static_cast<std::int32_t>(i / sides[2] % sides[1]),
                      static_cast<std::int32_t>(i % sides[2])});
  }
  if (voxels.empty()) throw Error(fmt::format("{}: it marks no seed, since it is all 0", path));
  return voxels;
}

std::vector<Voxel> ball(Voxel centre, double radius, const Scan& scan) {
  const auto reach = static_cast<std::int32_t>(radius);
  const auto first = [&](int axis) { return std::max(centre[axis] - reach, 0); };
  const auto end = [&](int axis) {
    return std::min<std::int64_t>(centre[axis] + std::int64_t{reach} + 1,
                                  scan.samples.shape()[axis]);
  };
  std::vector<Voxel> voxels;
  for (std::int32_t z = first(0); z < end(0); ++z) {
    for (std::int32_t y = first(1); y < end(1); ++y) {
      for (std::int32_t x = first(2); x < end(2); ++x) {
        const Voxel step{z - centre[0], y - centre[1], x - centre[2]};
        if (step[0] * step[0] + step[1] * step[1] + step[2] * step[2] <= radius * radius)
          voxels.push_back({z, y, x});
      }
    }
  }
  return voxels;
}

void require_mask_format(const std::string& path, const Scan& scan) {
  if (is_image(path) && scan.axes == 3)
    throw harness::UsageError(fmt::format("-o {}: a volume's mask needs .nrrd or .npy", path));
  if (typed_format(path).extension == ".jpg" || formats::lower_case(path).ends_with(".nhdr")) {
    throw harness::UsageError(
        fmt::format("-o {}: write the mask as .png, .tif, .nrrd or .npy", path));
  }
}

void add_mask(harness::OutputFiles& files, const std::string& path, const Value& region,
              const Scan& scan) {
  const Value mask(Scalar::u8, scan.shape(), region.buffer());
  if (typed_format(path).extension == ".nrrd")
    return files.add(path, formats::write_raster(mask, scan.placement));
  files.add(path, is_image(path) ? formats::convert(mask, Scalar::boolean, path) : mask);
}

}  // namespace treadle::segment
