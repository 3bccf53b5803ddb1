#include "radiation/simulation.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "harness/output.hpp"
#include "harness/own_function.hpp"
#include "harness/progress.hpp"

namespace treadle::radiation {
namespace {

/// The most that a bundle may need on average. A run would otherwise seem to hang.
constexpr double most_reflections = 1e4;

struct Solver {
  Device device;
  harness::OwnFunction fill{"radiation", "fill"};
  harness::OwnFunction exchange{"radiation", "exchange"};
  harness::OwnFunction gauge_fluxes{"radiation", "gauge_fluxes"};
};

Value triple_value(const Triple& triple) {
  return Value::array<double>({triple.begin(), triple.end()});
}

Arguments arguments_of(const Model& model, const std::array<Wall, 6>& walls) {
  std::vector<double> temperatures;
  std::vector<double> emissivities;
  std::vector<bool> mirrors;
  for (const Wall& wall : walls) {
    temperatures.push_back(wall.temperature);
    emissivities.push_back(wall.emissivity);
    mirrors.push_back(wall.is_mirror);
  }
  return {{"absorption", model.absorption},
          {"temperature", model.temperature},
          {"cell_size", triple_value({model.cell_size(0), model.cell_size(1), model.cell_size(2)})},
          {"walls", Value::record({"temperature", "emissivity", "is_mirror"},
                                  {Value::array(temperatures), Value::array(emissivities),
                                   Value::array(mirrors)})}};
}

double temperature_at(const Zone& zone, double height) {
  const auto& points = zone.temperatures;
  const auto above = std::ranges::find_if(points, [&](const auto& at) { return at[0] > height; });
  if (above == points.begin()) return points.front()[1];
  if (above == points.end()) return points.back()[1];
  const auto [low, cold] = *(above - 1);
  return std::lerp(cold, (*above)[1], (height - low) / ((*above)[0] - low));
}

/// Gives the number of cells that it fills.
std::int64_t fill_zone(Arguments& gas, const Zone& zone, const Model& model, const Solver& solver) {
  const auto in_cells = [&](Triple point) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      point[axis] = (point[axis] - model.low[axis]) / model.cell_size(axis);
    return triple_value(point);
  };
  std::vector<float> by_layer;
  for (std::int64_t z = 0; z < model.cells[2]; ++z)
    by_layer.push_back(
        temperature_at(zone, model.low[2] + (z + 0.5) * model.cell_size(2) - zone.low[2]));
  Arguments arguments{{"absorption", std::move(gas["absorption"])},
                      {"temperature", std::move(gas["temperature"])},
                      {"shape", Value::of(static_cast<std::int32_t>(zone.shape))},
                      {"low", in_cells(zone.low)},
                      {"high", in_cells(zone.high)},
                      {"kappa", Value::of(static_cast<float>(zone.absorption))},
                      {"by_layer", Value::array(by_layer)}};
  const auto filled = solver.fill.call(arguments, solver.device).as<std::int64_t>();
  if (filled == 0)
    zone.place.fail(
        "it holds the centre of no cell: it is outside the domain, or needs finer cells");
  gas["absorption"] = arguments["absorption"];
  gas["temperature"] = arguments["temperature"];
  return filled;
}

/// A zone emits with the volume of its cells, and the reported errors do not cover that.
void warn_if_coarse(std::size_t index, std::int64_t filled, const Model& model) {
  using std::numbers::pi;
  const Zone& zone = model.zones[index];
  constexpr std::array shares_of_box{1.0, pi / 6, pi / 4, pi / 12};
  double ratio = static_cast<double>(filled) / shares_of_box[static_cast<std::size_t>(zone.shape)];
  bool is_cut = false;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    ratio *= model.cell_size(axis) / (zone.high[axis] - zone.low[axis]);
    is_cut |= zone.low[axis] < model.low[axis] - 1e-9 || zone.high[axis] > model.high[axis] + 1e-9;
  }
  if (ratio < 1.1 && (ratio > 0.9 || is_cut)) return;
  harness::note(
      fmt::format("warning: the cells of zones[{}] have {:.3g} times its volume: use finer ones",
                  index, ratio));
}

Exchange send_bundles(Arguments arguments, std::int64_t bundles, std::uint64_t seed,
                      const Solver& solver) {
  harness::ProgressBar bar("bundles", bundles);
  arguments["bundles"] = Value::of(bundles);
  arguments["seed"] = Value::of(seed);
  return {solver.exchange.call(arguments, solver.device, {.progress = bar.callback()}), bundles};
}

/// The absorption at which the flame, alone among cold walls, radiates its power. The secant method
/// works on logarithms, since the power rises in proportion at first, and then levels off.
double fitted_absorption(const Fire& fire, const Model& model, const Solver& solver) {
  constexpr std::int64_t bundles = 1 << 18;
  const double width = fire.flame.high[0] - fire.flame.low[0];
  const double opaque = 100 / width;
  Arguments alone = arguments_of(model, {});
  alone["absorption"] = Value::zeros(Scalar::f32, model.shape());
  Zone flame = fire.flame;
  flame.absorption = 0.01 / width;
  double last_step = 0;
  double last_power = 0;
  for (int round = 0; round < 30; ++round) {
    fill_zone(alone, flame, model, solver);
    const Exchange exchange = send_bundles(alone, bundles, 0, solver);
    const Estimate kept = exchange.absorbed(exchange.gas());
    const double power = exchange.power() - kept.value;
    if (std::abs(power - fire.power) < std::max(1e-3 * fire.power, 2 * kept.error))
      return flame.absorption * fire.power / power;
    if (power < fire.power && flame.absorption >= opaque) {
      flame.place.fail(fmt::format(
          "even an opaque flame of this size and temperature radiates only {:.3g} kW, and the "
          "radiative fraction asks for {:.3g} kW",
          power, fire.power));
    }
    const double slope = last_power > 0 ? std::log(power / last_power) / last_step : 1;
    const double step = std::log(fire.power / power) / std::clamp(slope, 0.05, 1.0);
    const double next = std::min(flame.absorption * std::exp(step), opaque);
    last_step = std::log(next / flame.absorption);
    last_power = power;
    flame.absorption = next;
  }
  flame.place.fail("no absorption was found at which the flame has its radiative fraction");
}

/// In equilibrium, the walls are hit in proportion to their area, and a bundle ends in proportion
/// to what could emit.
void require_absorbers(const Model& model, const Value& absorption) {
  const std::span cells = absorption.elements<float>();
  double hits = 0;
  double ends = 4 * std::accumulate(cells.begin(), cells.end(), 0.0) * model.cell_size(0) *
                model.cell_size(1) * model.cell_size(2);
  for (std::size_t side = 0; side < model.walls.size(); ++side) {
    hits += model.wall_area(side);
    ends += model.wall_area(side) * model.walls[side].emissivity;
  }
  if (hits <= most_reflections * ends) return;
  model.root.fail(fmt::format(
      "the walls and the gas absorb so little that a bundle would be reflected over {} times",
      most_reflections));
}

std::vector<Estimate> read_gauges(Arguments arguments, const Model& model, const Effort& effort,
                                  const Solver& solver) {
  const auto count = std::ssize(model.gauges);
  if (count == 0) return {};
  Value positions = Value::zeros(Scalar::f64, {count, 3});
  Value normals = Value::zeros(Scalar::f64, {count, 3});
  for (std::int64_t i = 0; i < 3 * count; ++i) {
    positions.mutable_elements<double>()[i] =
        model.gauges[i / 3].position[i % 3] - model.low[i % 3];
    normals.mutable_elements<double>()[i] = model.gauges[i / 3].normal[i % 3];
  }
  arguments["gauges"] = Value::record({"position", "normal"}, {positions, normals});
  arguments["rays"] = Value::of(effort.rays);
  arguments["seed"] = Value::of(effort.seed);
  harness::ProgressBar bar("gauges");
  const Value result =
      solver.gauge_fluxes.call(arguments, solver.device, {.progress = bar.callback()});
  std::vector<Estimate> fluxes;
  for (std::int64_t i = 0; i < count; ++i)
    fluxes.push_back({result.elements<double>()[2 * i], result.elements<double>()[2 * i + 1]});
  return fluxes;
}

}  // namespace

Exchange::Exchange(const Value& result, std::int64_t bundles)
    : emitted_(result["emitted"]),
      ends_(result["ends"]),
      cells_{ends_.shape()[2] - 2, ends_.shape()[1] - 2, ends_.shape()[0] - 2},
      power_(result["power"].as<double>()),
      bundles_(bundles) {}

Balance Exchange::at(const Cell& cell) const {
  return within(cell, {cell[0] + 1, cell[1] + 1, cell[2] + 1});
}

Balance Exchange::within(const Cell& first, const Cell& end) const {
  const std::span emitted = emitted_.elements<float>();
  const std::span ends = ends_.elements<std::int64_t>();
  Balance total;
  for (std::int64_t z = first[2]; z < end[2]; ++z) {
    for (std::int64_t y = first[1]; y < end[1]; ++y) {
      const std::int64_t row = ((z + 1) * (cells_[1] + 2) + y + 1) * (cells_[0] + 2) + 1;
      for (std::int64_t x = first[0]; x < end[0]; ++x) {
        total.emitted += emitted[row + x];
        total.ends += ends[row + x];
      }
    }
  }
  return total;
}

std::pair<Exchange::Cell, Exchange::Cell> Exchange::faces(std::size_t side) const {
  Cell first{};
  Cell end = cells_;
  first[side / 2] = side % 2 == 0 ? -1 : cells_[side / 2];
  end[side / 2] = first[side / 2] + 1;
  return {first, end};
}

Balance Exchange::wall(std::size_t side) const {
  const auto [first, end] = faces(side);
  return within(first, end);
}

Estimate Exchange::absorbed(const Balance& balance) const {
  const double share = static_cast<double>(balance.ends) / bundles_;
  return {power_ * share, power_ * std::sqrt(share * (1 - share) / bundles_)};
}

Outcome simulate(const Model& model, const Effort& effort, const Device& device) {
  const harness::Stopwatch watch;
  const Solver solver{device};
  Arguments arguments = arguments_of(model, model.walls);
  for (std::size_t i = 0; i < model.zones.size(); ++i)
    warn_if_coarse(i, fill_zone(arguments, model.zones[i], model, solver), model);
  Zone flame;
  if (model.fire) {
    flame = model.fire->flame;
    flame.absorption = fitted_absorption(*model.fire, model, solver);
    fill_zone(arguments, flame, model, solver);
  }
  require_absorbers(model, arguments["absorption"]);
  Exchange exchange = send_bundles(arguments, effort.bundles, effort.seed, solver);
  if (exchange.power() == 0)
    model.root.fail("nothing emits: give a wall a temperature, or a gas both that and absorption");
  return {std::move(exchange), read_gauges(arguments, model, effort, solver), flame.absorption,
          watch.seconds()};
}

}  // namespace treadle::radiation
