#include "volume/inputs.hpp"

#include <fmt/format.h>

#include <cmath>

#include "formats/format.hpp"
#include "formats/gzip.hpp"
#include "treadle/error.hpp"

namespace treadle::volume {
namespace {

constexpr std::int64_t longest_side = 16384;
constexpr double largest_voxel = 1e37;  // so that differences are finite
const std::vector<std::string> point_fields{"value", "red", "green", "blue", "opacity"};

std::vector<double> axes_of(const formats::Placement& placement,
                            const std::vector<double>& spacing) {
  std::vector<double> axes(9);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::span row = std::span(axes).subspan(3 * axis, 3);
    const double stated = placement.spacing.empty() ? NAN : placement.spacing[2 - axis];
    if (placement.directions.empty()) {
      row[axis] = !spacing.empty() ? spacing[axis] : std::isnan(stated) ? 1 : stated;
      continue;
    }
    const std::vector<double>& direction = placement.directions[2 - axis];
    if (direction.size() != 3) {
      throw Error(fmt::format("axis {} has no direction in a space of three dimensions", axis));
    }
    const double scale = spacing.empty() ? 1 : spacing[axis] / stated;
    row[0] = direction[0] * (placement.space.starts_with("right-") ? -scale : scale);
    row[1] =
        direction[1] * (placement.space.find("-anterior") != std::string::npos ? -scale : scale);
    row[2] = direction[2] * scale;
  }
  return axes;
}

void require_solid(const Scan& scan) {
  const auto at = [&](std::size_t row, std::size_t part) {
    return scan.axes[3 * row + part % 3] / scan.spacing(row);
  };
  double fullness = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    fullness += at(0, i) * (at(1, i + 1) * at(2, i + 2) - at(1, i + 2) * at(2, i + 1));
  }
  const auto [least, most] = std::minmax({scan.spacing(0), scan.spacing(1), scan.spacing(2)});
  if (!(least >= 1e-12 && most <= 1e12 && most <= 1e4 * least)) {
    throw Error(
        fmt::format("its spacing is {:g}, {:g}, {:g}; each must be from 1e-12 to 1e12, and within "
                    "10,000 times the others",
                    scan.spacing(0), scan.spacing(1), scan.spacing(2)));
  }
  if (!(std::abs(fullness) > 1e-3)) throw Error("its three directions lie in one plane");
}

void take_voxels(const Value& samples, Scan& scan) {
  scan.voxels = Value::zeros(Scalar::f32, samples.shape());
  const std::span voxels = scan.voxels.mutable_elements<float>();
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  visit_scalar(samples.scalar(), [&]<class T>(T) {
    std::ranges::transform(samples.elements<T>(), voxels.begin(), [&](T sample) {
      const auto wide = static_cast<double>(sample);
      if (std::isfinite(wide)) least = std::min(least, wide);
      if (std::isfinite(wide)) greatest = std::max(greatest, wide);
      return static_cast<float>(sample);
    });
  });
  if (least > greatest) throw Error("no voxel is a finite number");
  if (std::max(-least, greatest) > largest_voxel) {
    throw Error(
        fmt::format("its voxels reach from {:g} to {:g}, and the limit is 1e37", least, greatest));
  }
  scan.least = least;
  scan.greatest = greatest;
  for (float& voxel : voxels) {
    if (std::isfinite(voxel)) continue;
    voxel = static_cast<float>(voxel > 0 ? greatest : least);
    ++scan.replaced;
  }
}

}  // namespace

double Scan::spacing(std::size_t axis) const {
  return std::hypot(axes[3 * axis], axes[3 * axis + 1], axes[3 * axis + 2]);
}

double Scan::diameter() const {
  double longest = 0;
  for (std::size_t turned = 0; turned <= 3; ++turned) {
    std::array<double, 3> diagonal{};
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const auto extent = static_cast<double>(voxels.shape()[2 - i / 3]);
      diagonal[i % 3] += axes[i] * (i / 3 == turned ? -extent : extent);
    }
    longest = std::max(longest, std::hypot(diagonal[0], diagonal[1], diagonal[2]));
  }
  return longest;
}

double Scan::dim() const {
  auto next = static_cast<float>(greatest);
  for (const float voxel : voxels.elements<float>()) {
    if (voxel > static_cast<float>(least)) next = std::min(next, voxel);
  }
  return next;
}

double Scan::bright() const {
  const std::span all = voxels.elements<float>();
  std::vector<float> some;
  for (std::size_t i = 0; i < all.size(); i += all.size() / 1'000'000 | 1) some.push_back(all[i]);
  const auto place = some.begin() + (std::ssize(some) - 1) * 999 / 1000;
  std::ranges::nth_element(some, place);
  return *place > static_cast<float>(least) ? *place : greatest;
}

formats::Raster read_volume(const std::string& path) {
  const formats::Format* format = formats::find_format(path);
  if (format == nullptr || (format->extension != ".nrrd" && format->extension != ".npy")) {
    throw Error(fmt::format("{}: the name must end in .nrrd, .nhdr or .npy", path));
  }
  if (format->extension == ".nrrd") {
    return formats::read_raster(formats::read_unpacked(path, format->max_bytes), path);
  }
  return {formats::load(path,
                        {.kind = Type::Kind::parameter, .shape = Shape(3, any_size), .name = "T"})};
}

Scan scan_of(const formats::Raster& raster, const std::vector<double>& spacing,
             const std::string& origin) try {
  const Shape& shape = raster.samples.shape();
  if (shape.size() != 3 || raster.samples.is_complex() || raster.samples.count() == 0 ||
      std::ranges::max(shape) > longest_side) {
    throw Error(fmt::format("it holds a `{}`, and a volume has three axes of 1 to {} real numbers",
                            raster.samples.type().spelling(), longest_side));
  }
  Scan scan{.axes = axes_of(raster.placement, spacing)};
  require_solid(scan);
  take_voxels(raster.samples, scan);
  return scan;
} catch (const Error& cause) {
  throw Error(fmt::format("{}: {}", origin, cause.what()));
}

Points read_points(const std::string& path) {
  const Value table =
      formats::load(path, {.shape = {any_size},
                           .name = "Point",
                           .field_names = point_fields,
                           .fields = std::vector(point_fields.size(), Type::of(Scalar::f64))});
  Points points(table.fields()[0].count());
  if (points.size() < 2)
    throw Error(fmt::format("{}: a transfer function needs two points or more", path));
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t field = 0; field < point_fields.size(); ++field) {
      const double number = points[i][field] = table[point_fields[field]].elements<double>()[i];
      const double least = field > 0 ? 0 : i > 0 ? points[i - 1][0] : -largest_voxel;
      const double most = field > 0 ? 1 : largest_voxel;
      if (number >= least && number <= most) continue;
      throw Error(fmt::format(
          "{}: point {} has the {} {}, and {}", path, i + 1, point_fields[field], number,
          field > 0 ? "that must be from 0 to 1" : "values must be finite and rise"));
    }
  }
  return points;
}

Points ramp(double low, double high) {
  return {{low, 0.55, 0.15, 0.1, 0},
          {std::lerp(low, high, 0.2), 0.85, 0.35, 0.25, 0.15},
          {std::lerp(low, high, 0.5), 1, 0.85, 0.65, 0.5},
          {high, 1, 1, 1, 0.9}};
}

Value value_of(const Points& points) {
  std::vector<Value> columns;
  for (std::size_t field = 0; field < point_fields.size(); ++field) {
    std::vector<double> column;
    for (const auto& point : points) column.push_back(point[field]);
    columns.push_back(Value::array(column));
  }
  return Value::record(point_fields, columns);
}

}  // namespace treadle::volume
