#include "harness/plot_curves.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/plot_axes.hpp"

namespace treadle::harness::plotting {
namespace {

/// The whole powers of ten around the curves and the rule.
Axis decades_of(const LogChart& chart) {
  Axis up{chart.up_label, -1, 0};
  const auto include = [&](double value) {
    if (!has_logarithm(value)) return;
    up.low = std::min(up.low, std::ceil(std::log10(value)) - 1);
    up.high = std::max(up.high, std::ceil(std::log10(value)));
  };
  include(chart.rule);
  for (const Curve& curve : chart.curves) {
    for (const Point& each : curve.points) include(each.y);
  }
  return up;
}

double height_of(const Box& box, const Axis& up, double power) {
  return box.bottom() - std::max(share_of(up, power), 0.0) * box.height;
}

void draw_decades(Canvas& canvas, const Box& box, const Axis& up) {
  for (const double power : multiples(up, std::ceil((up.high - up.low) / 12))) {
    const int y = std::min(static_cast<int>(height_of(box, up, power)), box.bottom() - 1);
    canvas.fill({box.left, y, box.width, 1}, no_value, 0.6);
    draw_left_tick(canvas, box, y, power == 0 ? "1" : fmt::format("1e{:g}", power));
  }
  draw_left_label(canvas, box, up.label);
}

/// Gives the colour of curve number `i`.
Colour draw_key(Canvas& canvas, const Box& box, std::size_t i, const std::string& label) {
  // Okabe and Ito's colours, which survive colour blindness.
  constexpr std::array<Colour, 5> colours{
      {{0, 114, 178}, {230, 159, 0}, {0, 158, 115}, {213, 94, 0}, {204, 121, 167}}};
  const Colour colour = colours[i % colours.size()];
  const int y = box.top + 12 + 26 * static_cast<int>(i);
  canvas.draw({point(box.right() + 12, y), point(box.right() + 28, y)}, 1.5, colour);
  canvas.write(label, point(box.right() + 36, y), {.size = 11, .anchor = 0});
  return colour;
}

/// With a margin around the points and their bars.
std::pair<Axis, Axis> axes_of(const Chart& chart) {
  Axis across{chart.across_label, HUGE_VAL, -HUGE_VAL};
  Axis up =
      chart.holds_zero ? Axis{chart.up_label, 0, 0} : Axis{chart.up_label, HUGE_VAL, -HUGE_VAL};
  for (const Curve& curve : chart.curves) {
    for (std::size_t i = 0; i < curve.points.size(); ++i) {
      const auto [x, y] = curve.points[i];
      const double error = curve.errors.empty() ? 0 : curve.errors.at(i);
      across = {across.label, std::min(across.low, x), std::max(across.high, x)};
      up = {up.label, std::min(up.low, y - error), std::max(up.high, y + error)};
    }
  }
  for (Axis* axis : {&across, &up}) {
    if (!std::isfinite(axis->high - axis->low)) *axis = {axis->label};
    const double margin = axis->high > axis->low ? 0.03 * (axis->high - axis->low) : 1;
    *axis = {axis->label, axis->low - margin, axis->high + margin};
  }
  return {across, up};
}

void draw_curves(Canvas& canvas, const Box& box, const LogChart& chart, const Axis& across,
                 const Axis& up) {
  for (std::size_t i = 0; i < chart.curves.size(); ++i) {
    std::vector<Point> pixels;
    for (const Point& each : chart.curves[i].points) {
      if (!std::isfinite(each.y)) continue;
      pixels.push_back({box.left + share_of(across, each.x) * box.width,
                        height_of(box, up, each.y > 0 ? std::log10(each.y) : up.low)});
    }
    canvas.draw(pixels, 1.1, draw_key(canvas, box, i, chart.curves[i].label));
  }
}

}  // namespace

void draw(Canvas& canvas, const Box& box, const Chart& chart) {
  const auto axes = axes_of(chart);
  const auto pixel = [&](double x, double y) {
    return Point{box.left + share_of(axes.first, x) * box.width,
                 box.bottom() - share_of(axes.second, y) * box.height};
  };
  draw_frame(canvas, box);
  canvas.fill(box, {255, 255, 255});
  draw_across(canvas, box, axes.first);
  for (const double tick : ticks(axes.second)) {
    const int y = static_cast<int>(pixel(0, tick).y);
    canvas.fill({box.left, y, box.width, 1}, no_value, 0.6);
    canvas.write(fmt::format("{:g}", tick), point(box.left - 12, y), {.size = 12, .anchor = 1});
  }
  draw_left_label(canvas, box, chart.up_label);
  for (std::size_t i = 0; i < chart.curves.size(); ++i) {
    const Curve& curve = chart.curves[i];
    const Colour colour = draw_key(canvas, box, i, curve.label);
    std::vector<Point> line;
    for (std::size_t k = 0; k < curve.points.size(); ++k) {
      const auto [x, y] = curve.points[k];
      if (!std::isfinite(y)) {
        canvas.draw(std::exchange(line, {}), 1.1, colour);
      } else if (curve.errors.empty()) {
        line.push_back(pixel(x, y));
      } else {
        canvas.draw({pixel(x, y - curve.errors[k]), pixel(x, y + curve.errors[k])}, 0.9, colour);
        canvas.draw({pixel(x, y)}, 3.5, colour);
      }
    }
    canvas.draw(line, 1.1, colour);
  }
  draw_title(canvas, box, chart.title);
}

void draw(Canvas& canvas, const Box& box, const LogChart& chart) {
  Axis across{chart.across_label, 0, 7};
  for (const Curve& curve : chart.curves) {
    for (const Point& each : curve.points) across.high = std::max(across.high, each.x);
  }
  across = chart.across.value_or(across);
  const Axis up = decades_of(chart);
  draw_frame(canvas, box);
  canvas.fill(box, {255, 255, 255});
  draw_across(canvas, box, across);
  draw_decades(canvas, box, up);
  for (int x = box.left; x < box.right() && has_logarithm(chart.rule); x += 2 * dash)
    canvas.fill({x, static_cast<int>(height_of(box, up, std::log10(chart.rule))), dash, 1}, ink);
  draw_curves(canvas, box, chart, across, up);
  draw_title(canvas, box, chart.title);
}

}  // namespace treadle::harness::plotting
