#include "harness/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "formats/image.hpp"

namespace treadle::harness {
namespace {

/// How much of each pixel (x, y) is under ink.
using Coverage = std::map<std::pair<int, int>, double>;

void cover(Coverage& coverage, Point from, Point to, double radius) {
  const Point along{to.x - from.x, to.y - from.y};
  const double square = std::max(along.x * along.x + along.y * along.y, 1e-9);
  const auto [left, right] = std::minmax(from.x, to.x);
  const auto [top, bottom] = std::minmax(from.y, to.y);
  for (int y = static_cast<int>(top - radius) - 1; y < bottom + radius + 1; ++y) {
    for (int x = static_cast<int>(left - radius) - 1; x < right + radius + 1; ++x) {
      const Point offset{x + 0.5 - from.x, y + 0.5 - from.y};
      const double t = std::clamp((offset.x * along.x + offset.y * along.y) / square, 0.0, 1.0);
      const double distance = std::hypot(offset.x - t * along.x, offset.y - t * along.y);
      if (distance >= radius + 0.5) continue;
      double& ink = coverage[{x, y}];
      ink = std::clamp(radius + 0.5 - distance, ink, 1.0);
    }
  }
}

}  // namespace

Canvas::Canvas(int width, int height)
    : width_(width),
      height_(height),
      pixels_(static_cast<std::size_t>(width) * height, {255, 255, 255}) {}

void Canvas::fill(const Box& box, Colour colour, double opacity) {
  for (int y = std::max(box.top, 0); y < std::min(box.bottom(), height_); ++y) {
    for (int x = std::max(box.left, 0); x < std::min(box.right(), width_); ++x) {
      Colour& pixel = pixels_[static_cast<std::size_t>(y) * width_ + x];
      for (std::size_t i = 0; i < pixel.size(); ++i) {
        pixel[i] = std::lround(pixel[i] + opacity * (colour[i] - pixel[i]));
      }
    }
  }
}

void Canvas::draw(const std::vector<Point>& points, double radius, Colour colour) {
  Coverage coverage;
  for (std::size_t i = 0; i < points.size(); ++i)
    cover(coverage, points[i == 0 ? 0 : i - 1], points[i], radius);
  for (const auto& [pixel, ink] : coverage) fill({pixel.first, pixel.second, 1, 1}, colour, ink);
}

void Canvas::write(std::string_view text, Point at, const TextStyle& style) {
  const Lettering lettering = letter(text);
  const auto placed = [&](Point point) {
    const double along = (point.x - style.anchor * lettering.width) * style.size;
    const double up = (point.y - 0.5) * style.size;
    return style.upright ? Point{at.x - up, at.y - along} : Point{at.x + along, at.y - up};
  };
  Coverage coverage;
  for (const std::vector<Point>& stroke : lettering.strokes) {
    for (std::size_t i = 1; i < stroke.size(); ++i) {
      const bool is_dot = stroke[i - 1].x == stroke[i].x && stroke[i - 1].y == stroke[i].y;
      cover(coverage, placed(stroke[i - 1]), placed(stroke[i]), style.size / (is_dot ? 11 : 17));
    }
  }
  for (const auto& [pixel, ink] : coverage)
    fill({pixel.first, pixel.second, 1, 1}, style.colour, ink);
}

std::string Canvas::png() const {
  Value image = Value::zeros(Scalar::u8, {height_, width_, 3});
  std::memcpy(image.mutable_bytes(), pixels_.data(), image.count());
  return formats::write_image(formats::png_codec, image);
}

}  // namespace treadle::harness
