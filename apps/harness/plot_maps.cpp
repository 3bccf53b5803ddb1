#include "harness/plot_maps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "harness/plot_axes.hpp"

namespace treadle::harness::plotting {
namespace {

/// Lightness rises all the way from 0 to 1, so the scale survives grey print and colour blindness.
Colour colour_at(double share) {
  constexpr std::array<Colour, 6> stops{
      {{8, 6, 36}, {66, 16, 108}, {148, 40, 104}, {220, 82, 58}, {250, 164, 24}, {252, 250, 176}}};
  const double position = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(position), stops.size() - 2);
  Colour colour{};
  for (std::size_t i = 0; i < colour.size(); ++i) {
    colour[i] = std::lround(std::lerp(stops[below][i], stops[below + 1][i], position - below));
  }
  return colour;
}

/// Blue at -1, white at 0 and red at 1.
Colour signed_colour_at(double share) {
  const Colour end = share < 0 ? Colour{20, 70, 150} : Colour{170, 25, 35};
  Colour colour{};
  for (std::size_t i = 0; i < colour.size(); ++i)
    colour[i] = std::lround(std::lerp(255, end[i], std::min(std::abs(share), 1.0)));
  return colour;
}

/// The powers of ten at the two ends of the colours.
Axis colour_scale(const Heatmap& map) {
  double least = HUGE_VAL;
  double most = 0;
  for (const double value : map.values) {
    if (!has_logarithm(value)) continue;
    least = std::min(least, value);
    most = std::max(most, value);
  }
  if (most == 0) return {map.value_label, 0, 1};
  const double high = std::log10(most);
  return {map.value_label, std::clamp(std::log10(least), high - map.decades, high - 1), high};
}

/// The cells that a pixel shows: the one at its centre, or all that it covers when they are
/// smaller.
std::pair<std::size_t, std::size_t> cells_under(std::size_t pixel, std::size_t pixels,
                                                std::size_t cells) {
  if (cells > pixels) return {pixel * cells / pixels, (pixel + 1) * cells / pixels};
  const std::size_t cell = (2 * pixel + 1) * cells / (2 * pixels);
  return {cell, cell + 1};
}

void draw_cells(Canvas& canvas, const Box& box, const Heatmap& map, const Axis& scale) {
  canvas.fill(box, no_value);
  if (map.values.empty()) return;
  for (int y = 0; y < box.height; ++y) {
    const auto [top, bottom] = cells_under(y, box.height, map.values.size() / map.columns);
    for (int x = 0; x < box.width; ++x) {
      const auto [left, right] = cells_under(x, box.width, map.columns);
      double total = 0;
      for (std::size_t row = top; row < bottom; ++row) {
        for (std::size_t column = left; column < right; ++column) {
          total += map.values[row * map.columns + column];
        }
      }
      const double mean = total / static_cast<double>((bottom - top) * (right - left));
      const Box pixel{box.left + x, box.top + y, 1, 1};
      if (map.signed_limit > 0 && std::isfinite(mean)) {
        canvas.fill(pixel, signed_colour_at((mean - map.signed_centre) / map.signed_limit));
      } else if (has_logarithm(mean)) {
        canvas.fill(pixel, colour_at(share_of(scale, std::log10(mean))));
      }
    }
  }
}

void draw_rules(Canvas& canvas, const Box& box, const Heatmap& map) {
  for (const double rule : map.rules) {
    if (rule <= map.down.low || rule >= map.down.high) continue;
    const int y = box.top + pixel_of(map.down, rule, box.height);
    for (int x = box.left; x < box.right(); x += 2 * dash) {
      canvas.fill({x, y, dash, 1}, {255, 255, 255}, 0.6);
    }
  }
}

void draw_axes(Canvas& canvas, const Box& box, const Axis& across, const Axis& down) {
  draw_across(canvas, box, across);
  for (const double tick : ticks(down, std::clamp(box.height / 25.0, 1.0, 7.0))) {
    const int y = box.top + pixel_of(down, tick, box.height);
    draw_left_tick(canvas, box, y, fmt::format("{:g}", tick));
  }
  draw_left_label(canvas, box, down.label);
}

/// `colour_of` takes a row of pixels, counted from the top.
void draw_bar(Canvas& canvas, const Box& bar, const std::function<Colour(int)>& colour_of) {
  draw_frame(canvas, bar);
  for (int y = 0; y < bar.height; ++y)
    canvas.fill({bar.left, bar.top + y, bar.width, 1}, colour_of(y));
}

void draw_rising_bar(Canvas& canvas, const Box& bar) {
  draw_bar(canvas, bar, [&](int y) { return colour_at(1 - (y + 0.5) / bar.height); });
}

void draw_bar_tick(Canvas& canvas, const Box& bar, const Axis& scale, double place, double shown) {
  const int y = bar.bottom() - 1 - pixel_of(scale, place, bar.height);
  canvas.fill({bar.right(), y, tick_length, 1}, ink);
  canvas.write(fmt::format("{:g}", shown), point(bar.right() + 12, y), {.size = 12, .anchor = 0});
}

void draw_bar_label(Canvas& canvas, const Box& bar, const std::string& label, int gap) {
  canvas.write(label, point(bar.right() + gap, bar.top + bar.height / 2), {.upright = true});
}

void draw_scale(Canvas& canvas, const Box& bar, const Axis& scale) {
  draw_rising_bar(canvas, bar);
  // A short scale may hold a single power of ten, so it has marks at 2 and 5 too.
  for (double power = std::floor(scale.low); power <= scale.high; ++power) {
    for (const double factor : {1, 2, 5}) {
      const double mark = power + std::log10(factor);
      if (mark < scale.low || mark > scale.high) continue;
      if (factor > 1 && scale.high - scale.low > 3) continue;
      draw_bar_tick(canvas, bar, scale, mark, std::pow(10, mark));
    }
  }
  draw_bar_label(canvas, bar, scale.label, 92);
}

void draw_signed_scale(Canvas& canvas, const Box& bar, const Heatmap& map) {
  const Axis scale{map.value_label, map.signed_centre - map.signed_limit,
                   map.signed_centre + map.signed_limit};
  draw_bar(canvas, bar, [&](int y) { return signed_colour_at(1 - 2.0 * y / bar.height); });
  for (const double tick : ticks(scale)) draw_bar_tick(canvas, bar, scale, tick, tick);
  draw_bar_label(canvas, bar, scale.label, 92);
}

/// The largest box in the middle of `panel` with the proportions of the axes.
Box to_scale(const Box& panel, const Axis& across, const Axis& down) {
  const double ratio = (across.high - across.low) / (down.high - down.low);
  const int width = std::clamp(static_cast<int>(panel.height * ratio), 1, panel.width);
  const int height = std::clamp(static_cast<int>(panel.width / ratio), 1, panel.height);
  return {panel.left + (panel.width - width) / 2, panel.top + (panel.height - height) / 2, width,
          height};
}

/// Shrinks `box` to the shape of the discs' bounds, within reason, and gives the axes that fill it.
std::pair<Axis, Axis> axes_around(const DiscMap& map, Box& box) {
  Axis across{map.across_label, HUGE_VAL, -HUGE_VAL};
  Axis up{map.up_label, HUGE_VAL, -HUGE_VAL};
  for (const Disc& disc : map.discs) {
    for (auto [axis, centre] : {std::pair{&across, disc.centre.x}, {&up, disc.centre.y}}) {
      axis->low = std::min(axis->low, centre - disc.radius);
      axis->high = std::max(axis->high, centre + disc.radius);
    }
  }
  const double pixel =
      std::max((across.high - across.low) / box.width, (up.high - up.low) / box.height);
  if (!(pixel > 0)) return {{map.across_label}, {map.up_label}};
  for (auto [axis, pixels] : {std::pair{&across, &box.width}, {&up, &box.height}}) {
    *pixels = std::clamp(static_cast<int>((axis->high - axis->low) / pixel), 300, *pixels);
    axis->high = axis->low + pixel * *pixels;
  }
  return {across, up};
}

/// A rim sets it apart from its neighbours, if it is large enough for one.
void draw_disc(Canvas& canvas, Point centre, double radius, Colour colour) {
  for (int y = static_cast<int>(centre.y - radius); y <= centre.y + radius; ++y) {
    for (int x = static_cast<int>(centre.x - radius); x <= centre.x + radius; ++x) {
      const double depth = radius - std::hypot(x + 0.5 - centre.x, y + 0.5 - centre.y);
      if (depth < 0) continue;
      canvas.fill({x, y, 1, 1}, colour);
      if (radius > 2.5 && depth < 0.9) canvas.fill({x, y, 1, 1}, {128, 128, 128}, 0.7);
    }
  }
}

}  // namespace

void draw(Canvas& canvas, const Box& panel, const Heatmap& map) {
  const Box box = map.is_to_scale ? to_scale(panel, map.across, map.down) : panel;
  const Axis scale = colour_scale(map);
  draw_frame(canvas, box);
  draw_cells(canvas, box, map, scale);
  draw_rules(canvas, box, map);
  draw_axes(canvas, box, map.across, map.down);
  const Box bar{box.right() + 24, panel.top, 22, panel.height};
  if (map.signed_limit > 0) {
    draw_signed_scale(canvas, bar, map);
  } else if (std::any_of(map.values.begin(), map.values.end(), has_logarithm)) {
    draw_scale(canvas, bar, scale);
  }
  draw_title(canvas, box, map.title);
  draw_caption(canvas, map.note, point(box.left + box.width / 2, box.bottom() + 82), 11);
}

void draw(Canvas& canvas, const Box& panel, const DiscMap& map) {
  Box box = panel;
  const auto [across, up] = axes_around(map, box);
  draw_frame(canvas, box);
  canvas.fill(box, {255, 255, 255});
  for (const Disc& disc : map.discs) {
    draw_disc(canvas,
              {box.left + share_of(across, disc.centre.x) * box.width,
               box.bottom() - share_of(up, disc.centre.y) * box.height},
              std::max(disc.radius / (up.high - up.low) * box.height, 0.75),
              std::isnan(disc.value) ? no_value : colour_at(share_of(map.scale, disc.value)));
  }
  draw_across(canvas, box, across);
  for (const double tick : ticks(up)) {
    draw_left_tick(canvas, box, box.bottom() - 1 - pixel_of(up, tick, box.height),
                   fmt::format("{:g}", tick));
  }
  draw_left_label(canvas, box, up.label);
  const Box bar{box.right() + 24, box.top, 22, box.height};
  draw_rising_bar(canvas, bar);
  for (const double tick : ticks(map.scale)) draw_bar_tick(canvas, bar, map.scale, tick, tick);
  draw_bar_label(canvas, bar, map.scale.label, 82);
  draw_title(canvas, panel, map.title);
}

}  // namespace treadle::harness::plotting
