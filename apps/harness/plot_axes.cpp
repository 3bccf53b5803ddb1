#include "harness/plot_axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace treadle::harness::plotting {

double share_of(const Axis& axis, double value) {
  return (value - axis.low) / (axis.high - axis.low);
}

int pixel_of(const Axis& axis, double value, int length) {
  return std::clamp(static_cast<int>(share_of(axis, value) * length + 1e-6), 0, length - 1);
}

bool has_logarithm(double value) { return value > 0 && std::isfinite(value); }

std::vector<double> multiples(const Axis& axis, double step) {
  std::vector<double> values;
  for (double i = std::ceil(axis.low / step - 1e-9); i <= axis.high / step + 1e-9; ++i) {
    values.push_back(i == 0 ? 0 : i * step);
  }
  return values;
}

std::vector<double> ticks(const Axis& axis, double most) {
  const double least_step = (axis.high - axis.low) / most;
  const double power = std::pow(10, std::floor(std::log10(least_step)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least_step) return multiples(axis, factor * power);
  }
  return multiples(axis, 10 * power);
}

void draw_frame(Canvas& canvas, const Box& box) {
  canvas.fill({box.left - 1, box.top - 1, box.width + 2, box.height + 2}, ink);
}

void draw_across(Canvas& canvas, const Box& box, const Axis& across) {
  for (const double tick : ticks(across, std::clamp(box.width / 50.0, 1.0, 7.0))) {
    const int x = box.left + pixel_of(across, tick, box.width);
    canvas.fill({x, box.bottom(), 1, tick_length}, ink);
    canvas.write(fmt::format("{:g}", tick), point(x, box.bottom() + 20), {.size = 12});
  }
  canvas.write(across.label, point(box.left + box.width / 2, box.bottom() + 50));
}

void draw_left_tick(Canvas& canvas, const Box& box, int y, const std::string& text) {
  canvas.fill({box.left - tick_length, y, tick_length, 1}, ink);
  canvas.write(text, point(box.left - 12, y), {.size = 12, .anchor = 1});
}

void draw_left_label(Canvas& canvas, const Box& box, const std::string& label) {
  canvas.write(label, point(box.left - 82, box.top + box.height / 2), {.upright = true});
}

void draw_caption(Canvas& canvas, const std::string& text, Point at, double size) {
  canvas.write(text, at, {.size = std::min(size, 760 / std::max(letter(text).width, 1.0))});
}

void draw_title(Canvas& canvas, const Box& box, const std::string& title) {
  draw_caption(canvas, title, point(box.left + box.width / 2, box.top - 28), 15);
}

}  // namespace treadle::harness::plotting
