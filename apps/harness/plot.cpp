#include "harness/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "treadle/error.hpp"

namespace treadle::harness {
namespace {

constexpr int panel_width = 860;
constexpr int panel_height = 580;
constexpr Box plot_in_panel{100, 56, 600, 420};
constexpr int tick_length = 6;
constexpr Colour ink = TextStyle{}.colour;
constexpr Colour no_value{215, 215, 215};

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

bool has_colour(double value) { return value > 0 && std::isfinite(value); }

/// The powers of ten at the two ends of the colours.
Axis colour_scale(const Heatmap& map) {
  double least = HUGE_VAL;
  double most = 0;
  for (const double value : map.values) {
    if (!has_colour(value)) continue;
    least = std::min(least, value);
    most = std::max(most, value);
  }
  if (most == 0) return {map.value_label, 0, 1};
  const double high = std::log10(most);
  return {map.value_label, std::clamp(std::log10(least), high - map.decades, high - 1), high};
}

double share_of(const Axis& axis, double value) {
  return (value - axis.low) / (axis.high - axis.low);
}

/// The pixel, of `length` along the axis, that holds `value`.
int pixel_of(const Axis& axis, double value, int length) {
  return std::clamp(static_cast<int>(share_of(axis, value) * length + 1e-6), 0, length - 1);
}

/// The multiples of `step` on the axis.
std::vector<double> multiples(const Axis& axis, double step) {
  std::vector<double> values;
  for (double i = std::ceil(axis.low / step - 1e-9); i <= axis.high / step + 1e-9; ++i) {
    values.push_back(i == 0 ? 0 : i * step);
  }
  return values;
}

std::vector<double> ticks(const Axis& axis, double most = 7) {
  const double least_step = (axis.high - axis.low) / most;
  const double power = std::pow(10, std::floor(std::log10(least_step)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least_step) return multiples(axis, factor * power);
  }
  return multiples(axis, 10 * power);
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
      } else if (has_colour(mean)) {
        canvas.fill(pixel, colour_at(share_of(scale, std::log10(mean))));
      }
    }
  }
}

void draw_rules(Canvas& canvas, const Box& box, const Heatmap& map) {
  constexpr int dash = 6;
  for (const double rule : map.rules) {
    if (rule <= map.down.low || rule >= map.down.high) continue;
    const int y = box.top + pixel_of(map.down, rule, box.height);
    for (int x = box.left; x < box.right(); x += 2 * dash) {
      canvas.fill({x, y, dash, 1}, {255, 255, 255}, 0.6);
    }
  }
}

void draw_frame(Canvas& canvas, const Box& box) {
  canvas.fill({box.left - 1, box.top - 1, box.width + 2, box.height + 2}, ink);
}

Point point(int x, int y) { return {x + 0.5, y + 0.5}; }

void draw_across(Canvas& canvas, const Box& box, const Axis& across) {
  for (const double tick : ticks(across, std::clamp(box.width / 50.0, 1.0, 7.0))) {
    const int x = box.left + pixel_of(across, tick, box.width);
    canvas.fill({x, box.bottom(), 1, tick_length}, ink);
    canvas.write(fmt::format("{:g}", tick), point(x, box.bottom() + 20), {.size = 12});
  }
  canvas.write(across.label, point(box.left + box.width / 2, box.bottom() + 50));
}

void draw_axes(Canvas& canvas, const Box& box, const Axis& across, const Axis& down) {
  draw_across(canvas, box, across);
  for (const double tick : ticks(down, std::clamp(box.height / 25.0, 1.0, 7.0))) {
    const int y = box.top + pixel_of(down, tick, box.height);
    canvas.fill({box.left - tick_length, y, tick_length, 1}, ink);
    canvas.write(fmt::format("{:g}", tick), point(box.left - 12, y), {.size = 12, .anchor = 1});
  }
  canvas.write(down.label, point(box.left - 82, box.top + box.height / 2), {.upright = true});
}

void draw_scale(Canvas& canvas, const Box& box, const Axis& scale) {
  draw_frame(canvas, box);
  for (int y = 0; y < box.height; ++y) {
    canvas.fill({box.left, box.top + y, box.width, 1}, colour_at(1 - (y + 0.5) / box.height));
  }
  // A short scale may hold a single power of ten, so it has marks at 2 and 5 too.
  for (double power = std::floor(scale.low); power <= scale.high; ++power) {
    for (const double factor : {1, 2, 5}) {
      const double mark = power + std::log10(factor);
      if (mark < scale.low || mark > scale.high) continue;
      if (factor > 1 && scale.high - scale.low > 3) continue;
      const int y = box.bottom() - 1 - pixel_of(scale, mark, box.height);
      canvas.fill({box.right(), y, tick_length, 1}, ink);
      canvas.write(fmt::format("{:g}", std::pow(10, mark)), point(box.right() + 12, y),
                   {.size = 12, .anchor = 0});
    }
  }
  canvas.write(scale.label, point(box.right() + 92, box.top + box.height / 2), {.upright = true});
}

void draw_signed_scale(Canvas& canvas, const Box& box, const Heatmap& map) {
  const Axis scale{map.value_label, map.signed_centre - map.signed_limit,
                   map.signed_centre + map.signed_limit};
  draw_frame(canvas, box);
  for (int y = 0; y < box.height; ++y)
    canvas.fill({box.left, box.top + y, box.width, 1}, signed_colour_at(1 - 2.0 * y / box.height));
  for (const double tick : ticks(scale)) {
    const int y = box.bottom() - 1 - pixel_of(scale, tick, box.height);
    canvas.fill({box.right(), y, tick_length, 1}, ink);
    canvas.write(fmt::format("{:g}", tick), point(box.right() + 12, y), {.size = 12, .anchor = 0});
  }
  canvas.write(scale.label, point(box.right() + 92, box.top + box.height / 2), {.upright = true});
}

/// Shrinks a line that would not fit the panel.
void draw_caption(Canvas& canvas, const std::string& text, Point at, double size) {
  canvas.write(text, at, {.size = std::min(size, 760 / std::max(letter(text).width, 1.0))});
}

/// The whole powers of ten around the curves and the rule.
Axis decades_of(const LogChart& chart) {
  Axis up{chart.up_label, -1, 0};
  const auto include = [&](double value) {
    if (!has_colour(value)) return;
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
    canvas.fill({box.left - tick_length, y, tick_length, 1}, ink);
    canvas.write(power == 0 ? "1" : fmt::format("1e{:g}", power), point(box.left - 12, y),
                 {.size = 12, .anchor = 1});
  }
  canvas.write(up.label, point(box.left - 82, box.top + box.height / 2), {.upright = true});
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

int columns_for(std::size_t panels) {
  if (panels == 0 || panels > Figure::max_panels) {
    throw Error(fmt::format("a picture holds 1 to {} plots, not {}", Figure::max_panels, panels));
  }
  return static_cast<int>(std::ceil(std::sqrt(panels)));
}

}  // namespace

Figure::Figure(std::size_t panels)
    : columns_(columns_for(panels)),
      canvas_(columns_ * panel_width,
              (static_cast<int>(panels) + columns_ - 1) / columns_ * panel_height) {}

Box Figure::next_panel() {
  Box box = plot_in_panel;
  box.left += used_ % columns_ * panel_width;
  box.top += used_ / columns_ * panel_height;
  ++used_;
  return box;
}

void Figure::add(const Chart& chart) {
  const Box box = next_panel();
  const auto axes = axes_of(chart);
  const auto pixel = [&](double x, double y) {
    return Point{box.left + share_of(axes.first, x) * box.width,
                 box.bottom() - share_of(axes.second, y) * box.height};
  };
  draw_frame(canvas_, box);
  canvas_.fill(box, {255, 255, 255});
  draw_across(canvas_, box, axes.first);
  for (const double tick : ticks(axes.second)) {
    const int y = static_cast<int>(pixel(0, tick).y);
    canvas_.fill({box.left, y, box.width, 1}, no_value, 0.6);
    canvas_.write(fmt::format("{:g}", tick), point(box.left - 12, y), {.size = 12, .anchor = 1});
  }
  canvas_.write(chart.up_label, point(box.left - 82, box.top + box.height / 2), {.upright = true});
  for (std::size_t i = 0; i < chart.curves.size(); ++i) {
    const Curve& curve = chart.curves[i];
    const Colour colour = draw_key(canvas_, box, i, curve.label);
    std::vector<Point> line;
    for (std::size_t k = 0; k < curve.points.size(); ++k) {
      const auto [x, y] = curve.points[k];
      if (!std::isfinite(y)) {
        canvas_.draw(std::exchange(line, {}), 1.1, colour);
      } else if (curve.errors.empty()) {
        line.push_back(pixel(x, y));
      } else {
        canvas_.draw({pixel(x, y - curve.errors[k]), pixel(x, y + curve.errors[k])}, 0.9, colour);
        canvas_.draw({pixel(x, y)}, 3.5, colour);
      }
    }
    canvas_.draw(line, 1.1, colour);
  }
  draw_caption(canvas_, chart.title, point(box.left + box.width / 2, box.top - 28), 15);
}

void Figure::add(const LogChart& chart) {
  constexpr int dash = 6;
  const Box box = next_panel();
  Axis across{chart.across_label, 0, 7};
  for (const Curve& curve : chart.curves) {
    for (const Point& each : curve.points) across.high = std::max(across.high, each.x);
  }
  across = chart.across.value_or(across);
  const Axis up = decades_of(chart);
  draw_frame(canvas_, box);
  canvas_.fill(box, {255, 255, 255});
  draw_across(canvas_, box, across);
  draw_decades(canvas_, box, up);
  for (int x = box.left; x < box.right() && has_colour(chart.rule); x += 2 * dash)
    canvas_.fill({x, static_cast<int>(height_of(box, up, std::log10(chart.rule))), dash, 1}, ink);
  draw_curves(canvas_, box, chart, across, up);
  draw_caption(canvas_, chart.title, point(box.left + box.width / 2, box.top - 28), 15);
}

void Figure::add(const DiscMap& map) {
  Box box = next_panel();
  const auto [across, up] = axes_around(map, box);
  draw_frame(canvas_, box);
  canvas_.fill(box, {255, 255, 255});
  for (const Disc& disc : map.discs) {
    draw_disc(canvas_,
              {box.left + share_of(across, disc.centre.x) * box.width,
               box.bottom() - share_of(up, disc.centre.y) * box.height},
              std::max(disc.radius / (up.high - up.low) * box.height, 0.75),
              std::isnan(disc.value) ? no_value : colour_at(share_of(map.scale, disc.value)));
  }
  draw_across(canvas_, box, across);
  const Box bar{box.right() + 24, box.top, 22, box.height};
  draw_frame(canvas_, bar);
  for (int y = 0; y < bar.height; ++y)
    canvas_.fill({bar.left, bar.top + y, bar.width, 1}, colour_at(1 - (y + 0.5) / bar.height));
  for (const auto& [axis, edge, side] :
       {std::tuple{up, box.left, -1}, {map.scale, bar.right(), 1}}) {
    for (const double tick : ticks(axis)) {
      const int y = box.bottom() - 1 - pixel_of(axis, tick, box.height);
      canvas_.fill({std::min(edge, edge + side * tick_length), y, tick_length, 1}, ink);
      canvas_.write(fmt::format("{:g}", tick), point(edge + side * 12, y),
                    {.size = 12, .anchor = side < 0 ? 1.0 : 0.0});
    }
    canvas_.write(axis.label, point(edge + side * 82, box.top + box.height / 2), {.upright = true});
  }
  draw_caption(canvas_, map.title, point(plot_in_panel.width / 2 + box.left, box.top - 28), 15);
}

void Figure::add(const Heatmap& map) {
  const Box panel = next_panel();
  const Box box = map.is_to_scale ? to_scale(panel, map.across, map.down) : panel;
  const Axis scale = colour_scale(map);
  draw_frame(canvas_, box);
  draw_cells(canvas_, box, map, scale);
  draw_rules(canvas_, box, map);
  draw_axes(canvas_, box, map.across, map.down);
  if (map.signed_limit > 0) {
    draw_signed_scale(canvas_, {box.right() + 24, panel.top, 22, panel.height}, map);
  } else if (std::any_of(map.values.begin(), map.values.end(), has_colour)) {
    draw_scale(canvas_, {box.right() + 24, panel.top, 22, panel.height}, scale);
  }
  const int middle = box.left + box.width / 2;
  draw_caption(canvas_, map.title, point(middle, box.top - 28), 15);
  draw_caption(canvas_, map.note, point(middle, box.bottom() + 82), 11);
}

}  // namespace treadle::harness
