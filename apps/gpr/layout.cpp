#include "gpr/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "treadle/error.hpp"

namespace treadle::gpr {
namespace {

constexpr double longest_axis = 4096;
constexpr std::int64_t most_cells = std::int64_t{1} << 31;
constexpr double most_samples = 1 << 28;
constexpr double antenna_clearance = 3;  // cells between an antenna and a border
constexpr double step_margin = 0.95;

std::int64_t quick_length(std::int64_t least, std::int64_t multiple) {
  for (std::int64_t length = (least + multiple - 1) / multiple * multiple;; length += multiple) {
    std::int64_t rest = length;
    for (const int factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return length;
  }
}

/// The least and the greatest coordinate that any antenna has in any trace.
std::pair<double, double> antenna_span(const Model& model, std::size_t axis, std::int64_t traces) {
  std::pair span{HUGE_VAL, -HUGE_VAL};
  const auto include = [&](const Antenna& antenna) {
    const double last = antenna.position[axis] + (traces - 1) * antenna.step[axis];
    if (last < -model.cell[axis] / 4 || last > model.size[axis] + 0.75 * model.cell[axis]) {
      throw Error(fmt::format(
          "{}:{}: by trace {} its steps take this antenna out of the domain, to {} = {:.4g}",
          model.origin, antenna.line, traces, "xyz"[axis], last));
    }
    span = {std::min({span.first, antenna.position[axis], last}),
            std::max({span.second, antenna.position[axis], last})};
  };
  for (const Source& source : model.sources) include(source.antenna);
  for (const Channel& channel : model.channels) include(channel.antenna);
  return span;
}

void place_axis(Layout& layout, const Model& model, const Settings& settings, std::size_t axis) {
  const auto [first, last] = antenna_span(model, axis, settings.traces);
  const double own = model.cell[axis];
  if (model.is_flat(axis)) {
    layout.cells[axis] = 1;
    layout.cell[axis] = own;
    layout.low[axis] = layout.high[axis] = own / 2;
    return;
  }
  const double cell = layout.cell[axis] = settings.cell.value_or(own);
  layout.low[axis] = (model.borders[axis] + 0.25) * own;
  layout.high[axis] = model.size[axis] - (model.borders[axis + 3] + 0.25) * own;
  layout.border[axis] = std::max(model.borders[axis], model.borders[axis + 3]);
  const double begin =
      std::floor(std::min(layout.low[axis] / cell, first / cell - antenna_clearance));
  const double end = std::ceil(std::max(layout.high[axis] / cell, last / cell + antenna_clearance));
  const double cells = end - begin + 2.0 * layout.border[axis];
  if (cells > longest_axis) {
    throw Error(fmt::format(
        "{}: there would be {:.0f} cells along {}, and the most is {}; try a larger --cell",
        model.origin, cells, "xyz"[axis], longest_axis));
  }
  layout.cells[axis] = std::llround(cells);
  layout.origin[axis] = (begin - layout.border[axis]) * cell;
  layout.widest_cell = std::max(layout.widest_cell, cell);
}

/// Lengthens the axes as `Grid` in gpr.tdl asks, and turns them so as to add the fewest cells.
void pad_axes(Layout& layout) {
  const auto needed = layout.cells;
  const bool is_flat = std::ranges::count(needed, 1) > 0;
  std::int64_t fewest = INT64_MAX;
  for (std::size_t first = 0; first < 3; ++first) {
    if (is_flat && needed[first] != 1) continue;
    auto cells = needed;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (cells[axis] > 1)
        cells[axis] = quick_length(cells[axis], is_flat || axis == (first + 2) % 3 ? 16 : 4);
    }
    if (cells[0] * cells[1] * cells[2] >= fewest) continue;
    layout.cells = cells;
    layout.rotation = first;
    fewest = layout.cell_count();
  }
}

/// Whether the box around a solid meets the inside.
bool is_reached(const Solid& solid, const Layout& layout) {
  const Triple& end = solid.kind == Solid::Kind::sphere ? solid.a : solid.b;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto [first, last] = std::minmax(solid.a[axis], end[axis]);
    if (last + solid.radius < layout.low[axis] || first - solid.radius > layout.high[axis])
      return false;
  }
  return true;
}

/// About how much of one cell a solid fills, if it falls between cells as badly as it can.
double sure_share(const Solid& solid, const Layout& layout) {
  Triple span{};
  std::ranges::transform(solid.b, solid.a, span.begin(),
                         [](double b, double a) { return std::abs(b - a); });
  const std::size_t along = std::ranges::max_element(span) - span.begin();
  double share = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const bool is_straight =
        solid.kind == Solid::Kind::box || (solid.kind == Solid::Kind::cylinder && axis == along);
    const double width = is_straight ? span[axis] : 2 * solid.radius;
    if (layout.cells[axis] > 1) share *= std::min(width / (2 * layout.cell[axis]), 1.0);
  }
  return share;
}

/// A perfect conductor has only the cells that it half fills, so a thin one would vanish.
void check_solids(Layout& layout, const Model& model) {
  std::vector<std::size_t> unreached;
  for (const Solid& solid : model.solids) {
    if (!is_reached(solid, layout)) {
      unreached.push_back(solid.line);
    } else if (std::isinf(model.materials[solid.material].conductivity) &&
               sure_share(solid, layout) < 0.499) {
      throw Error(fmt::format(
          "{}:{}: this conductor is too thin for cells of {:g} m, and could vanish; a plate needs "
          "1 cell, a wire 1.5 and a ball 1.6: try a smaller --cell",
          model.origin, solid.line, layout.widest_cell));
    }
  }
  if (unreached.empty()) return;
  layout.notes.push_back(fmt::format(
      "{}:{}: warning: this solid{} in the absorbing borders or beyond, to no effect", model.origin,
      unreached[0],
      unreached.size() == 1 ? " lies" : fmt::format(" and {} more lie", unreached.size() - 1)));
}

double shortest_wavelength_in(const Model& model) {
  double frequency = 0;
  double index = 1;
  for (const Source& source : model.sources)
    frequency = std::max(frequency, source.waveform.highest_frequency());
  for (const Material& material : model.materials)
    index = std::max(index, std::sqrt(material.permittivity * material.permeability));
  return light_speed / (index * frequency);
}

}  // namespace

Layout::Layout(const Model& model, const Settings& settings)
    : shortest_wavelength(shortest_wavelength_in(model)) {
  double inverse_squares = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    place_axis(*this, model, settings, axis);
    if (cells[axis] > 1) inverse_squares += std::pow(cell[axis], -2);
  }
  pad_axes(*this);
  if (cell_count() > most_cells) {
    throw Error(fmt::format("{}: {} cells are over 2^31; try a larger --cell", model.origin,
                            fmt::join(cells, " x ")));
  }
  if (cells_per_wavelength() < 2) {
    throw Error(
        fmt::format("{}: cells of {:g} m cannot carry the shortest wave, of {:.3g} m; it needs 2 "
                    "cells, and better 4",
                    model.origin, widest_cell, shortest_wavelength));
  }
  check_solids(*this, model);
  is_magnetic = std::ranges::any_of(model.materials, [](const Material& each) {
    return each.permeability != 1 || each.magnetic_loss != 0;
  });
  const double steepest = settings.is_yee ? 2 : std::numbers::pi;  // derivative, times the cell
  time_step = step_margin * model.stability_factor * 2 /
              (steepest * light_speed * std::sqrt(inverse_squares));
  const double needed = std::ceil(model.time_window / time_step) + 1;
  if (needed * settings.traces * (model.channels.size() + model.sources.size()) > most_samples) {
    throw Error(
        fmt::format("{}: a time window of {:g} s takes {:.3g} steps, and the traces would have "
                    "over 2^28 samples",
                    model.origin, model.time_window, needed));
  }
  steps = std::llround(needed);
}

std::int64_t Layout::bytes() const {
  std::int64_t total = cell_count() * (6 * 4 + (is_magnetic ? 6 : 3) * 2);
  for (std::size_t axis = 0; axis < 3; ++axis)
    total += cell_count() / cells[axis] * 2 * border[axis] * 4 * 4;
  return total;
}

}  // namespace treadle::gpr
