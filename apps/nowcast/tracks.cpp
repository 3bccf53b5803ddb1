#include "nowcast/tracks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "harness/canvas.hpp"

namespace treadle::nowcast {
namespace {

using harness::Box;
using harness::Canvas;
using harness::Colour;
using harness::Point;

constexpr double panel_side = 720;
constexpr int border = 20;
constexpr int caption = 44;
constexpr int swatch_width = 36;

Colour colour_in(std::span<const std::uint8_t> colours, std::size_t pixel) {
  return {colours[3 * pixel], colours[3 * pixel + 1], colours[3 * pixel + 2]};
}

/// Where a frame lies on the canvas.
struct View {
  Box box;
  double zoom;
  std::int64_t width;

  std::size_t pixel_at(int x, int y) const {
    return static_cast<std::size_t>(y / zoom) * width + static_cast<std::size_t>(x / zoom);
  }
  /// Held to the box.
  Point point(double x, double y) const {
    return {box.left + std::clamp<double>(x, 0, box.width),
            box.top + std::clamp<double>(y, 0, box.height)};
  }
};

void draw_panel(Canvas& canvas, const View& view, const Panel& panel) {
  const std::span<const std::uint8_t> colours = panel.colours.elements<std::uint8_t>();
  canvas.write(panel.title, {view.box.left + 0.0, caption / 2.0}, {.anchor = 0});
  for (int y = 0; y < view.box.height; ++y) {
    for (int x = 0; x < view.box.width; ++x) {
      canvas.fill({view.box.left + x, view.box.top + y, 1, 1},
                  colour_in(colours, view.pixel_at(x, y)));
    }
  }
}

/// A dot, and a line of ten minutes' way from it.
void draw_motion(Canvas& canvas, const View& view, const Value& motion) {
  constexpr int spacing = 36;
  constexpr Colour grey{110, 110, 110};
  const std::span<const float> parts = motion.elements<float>();
  for (int y = spacing / 2; y < view.box.height; y += spacing) {
    for (int x = spacing / 2; x < view.box.width; x += spacing) {
      const auto way = [&](std::size_t axis) {
        return 10 * view.zoom * parts[axis * parts.size() / 2 + view.pixel_at(x, y)];
      };
      canvas.draw({view.point(x, y)}, 1.1, grey);
      canvas.draw({view.point(x, y), view.point(x + way(0), y + way(1))}, 0.4, grey);
    }
  }
}

/// Only the cells that exist now and were seen before.
void draw_tracks(Canvas& canvas, const View& view, const std::vector<Sighting>& sightings) {
  constexpr Colour past{0, 0, 0};
  constexpr Colour future{200, 0, 160};
  std::map<int, std::vector<Point>> before;
  std::map<int, std::vector<Point>> after;
  for (const Sighting& each : sightings) {
    const Point at = view.point((each.x + 0.5) * view.zoom, (each.y + 0.5) * view.zoom);
    if (each.minute <= 0) before[each.track].push_back(at);
    if (each.minute >= 0) after[each.track].push_back(at);
  }
  for (const auto& [track, path] : after) {
    if (before[track].size() < 2) continue;
    canvas.draw(path, 0.7, future);
    canvas.draw(before[track], 0.9, past);
    canvas.draw({path.front()}, 2, past);
  }
}

}  // namespace

std::vector<Sighting> sightings_of(const Value& cells, double minute) {
  const auto real = [&](const char* field, std::size_t index) {
    return cells[field].elements<float>()[index];
  };
  std::vector<Sighting> sightings;
  sightings.reserve(cells["track"].count());
  for (std::size_t k = 0; k < cells["track"].count(); ++k) {
    sightings.push_back({cells["track"].elements<std::int32_t>()[k], minute, real("age", k),
                         real("place", 2 * k + 1), real("place", 2 * k),
                         real("velocity", 2 * k + 1), real("velocity", 2 * k),
                         cells["area"].elements<std::int32_t>()[k], real("peak", k),
                         real("mean", k)});
  }
  return sightings;
}

std::string table_of(std::vector<Sighting> sightings) {
  std::ranges::stable_sort(sightings, {}, &Sighting::track);
  std::string table = "track,minute,age,x,y,vx,vy,area,peak_dbz,mean_dbz\n";
  for (const Sighting& each : sightings) {
    table += fmt::format("{},{:g},{:g},{:.2f},{:.2f},{:.3f},{:.3f},{},{:.2f},{:.2f}\n", each.track,
                         each.minute, each.age, each.x, each.y, each.rightward, each.downward,
                         each.area, each.peak, each.mean);
  }
  return table;
}

std::string picture_of(const std::array<Panel, 2>& panels, const Value& scale, const Value& motion,
                       const std::vector<Sighting>& sightings) {
  const Shape& shape = panels[0].colours.shape();
  const double zoom = panel_side / static_cast<double>(std::max(shape[0], shape[1]));
  const auto zoomed = [&](std::int64_t side) {
    return static_cast<int>(zoom * static_cast<double>(side));
  };
  const auto bands = static_cast<int>(scale.shape()[1]);
  const int column = std::max(zoomed(shape[1]), bands * swatch_width) + border;
  const View left{{border, caption, zoomed(shape[1]), zoomed(shape[0])}, zoom, shape[1]};
  View right = left;
  right.box.left += column;

  Canvas canvas(border + 2 * column, left.box.bottom() + caption + border);
  draw_panel(canvas, left, panels[0]);
  draw_panel(canvas, right, panels[1]);
  draw_motion(canvas, left, motion);
  draw_tracks(canvas, left, sightings);
  for (int band = 1; band < bands; ++band) {
    const Box swatch{border + band * swatch_width, left.box.bottom() + 14, swatch_width, 14};
    canvas.fill(swatch, colour_in(scale.elements<std::uint8_t>(), band));
    canvas.write(std::to_string(5 * band + 5), {swatch.left + 0.0, swatch.bottom() + 14.0},
                 {.size = 10});
  }
  canvas.write("dBZ", {border, left.box.bottom() + 21.0}, {.size = 10, .anchor = 0});
  return canvas.png();
}

}  // namespace treadle::nowcast
