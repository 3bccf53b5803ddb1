#include "radiation/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "harness/plot.hpp"

namespace treadle::radiation {
namespace {

/// In kW/m^2. A wall that absorbs nothing has no count of what falls on it, which is then NaN.
struct Fluxes {
  Estimate incident;
  Estimate net;
};

Fluxes fluxes_of(const Exchange& exchange, const Balance& balance, const Wall& wall, double area) {
  auto [value, error] = exchange.absorbed(balance);
  // A count of none is as uncertain as one of 1, and does not show that nothing arrives.
  if (balance.ends == 0 && wall.emissivity > 0) error = exchange.power() / exchange.bundles();
  const double absorbing = wall.emissivity > 0 ? wall.emissivity * area : NAN;
  return {{value / absorbing, error / absorbing}, {(value - balance.emitted) / area, error / area}};
}

Fluxes wall_fluxes(const Model& model, const Exchange& exchange, std::size_t side) {
  return fluxes_of(exchange, exchange.wall(side), model.walls[side], model.wall_area(side));
}

Fluxes face_fluxes(const Model& model, const Exchange& exchange, std::size_t side,
                   const Exchange::Cell& face) {
  const double area = model.cell_size((side / 2 + 1) % 3) * model.cell_size((side / 2 + 2) % 3);
  return fluxes_of(exchange, exchange.at(face), model.walls[side], area);
}

Balance all_walls(const Exchange& exchange) {
  Balance total;
  for (std::size_t side = 0; side < wall_names.size(); ++side) {
    const Balance wall = exchange.wall(side);
    total = {total.emitted + wall.emitted, total.ends + wall.ends};
  }
  return total;
}

std::int64_t lost_bundles(const Exchange& exchange) {
  return exchange.bundles() - exchange.gas().ends - all_walls(exchange).ends;
}

std::string with_error(const Estimate& estimate) {
  if (std::isnan(estimate.value)) return "unknown";
  return fmt::format("{:.5g} +- {:.2g}", estimate.value, estimate.error);
}

harness::Heatmap map_of(const Model& model, const Exchange& exchange, std::size_t side) {
  const std::size_t across = side / 2 == 0 ? 1 : 0;
  const std::size_t down = side / 2 == 2 ? 1 : 2;
  const auto axis_of = [&](std::size_t axis) {
    return harness::Axis{fmt::format("{} (m)", "xyz"[axis]), model.low[axis], model.high[axis]};
  };
  harness::Heatmap map{
      .title = fmt::format("Flux on the wall {}", wall_names[side]),
      .note = "Grey faces absorbed no bundle.",
      .across = axis_of(across),
      .down = down == 1 ? axis_of(down)
                        : harness::Axis{"below the top (m)", 0, model.high[2] - model.low[2]},
      .value_label = "kW/m²",
      .columns = static_cast<std::size_t>(model.cells[across]),
      .decades = 3};
  Exchange::Cell face = exchange.faces(side).first;
  for (std::int64_t row = 0; row < model.cells[down]; ++row) {
    face[down] = down == 1 ? row : model.cells[down] - 1 - row;
    for (face[across] = 0; face[across] < model.cells[across]; ++face[across])
      map.values.push_back(face_fluxes(model, exchange, side, face).incident.value);
  }
  return map;
}

harness::Chart chart_of(const Model& model, const Outcome& outcome) {
  harness::Curve computed{"computed"};
  harness::Curve measured{"measured"};
  for (std::size_t i = 0; i < model.gauges.size(); ++i) {
    computed.points.push_back({i + 1.0, outcome.gauges[i].value});
    computed.errors.push_back(outcome.gauges[i].error);
    if (model.gauges[i].measured.empty()) continue;
    measured.points.push_back({i + 1.25, model.gauges[i].measured[0]});
    measured.errors.push_back(model.gauges[i].measured[1]);
  }
  harness::Chart chart{"Flux on the gauges", "gauge", "kW/m²", {computed}};
  if (!measured.points.empty()) chart.curves.push_back(measured);
  return chart;
}

}  // namespace

std::string text_of(const Model& model, const Outcome& outcome) {
  const Exchange& exchange = outcome.exchange;
  std::string text = model.description.empty() ? "" : model.description + '\n';
  text += fmt::format("{} bundles through {} cells in {:.2f} s\n", exchange.bundles(),
                      fmt::join(model.cells, " x "), outcome.seconds);
  if (model.fire) {
    text += fmt::format(
        "the flame is {:.3g} m high, and radiates {:.4g} kW at an absorption of {:.3g}/m\n",
        model.fire->flame.high[2] - model.fire->flame.low[2], model.fire->power,
        outcome.flame_absorption);
  }
  text += fmt::format("\n{:<8}{:>22}{:>22}\n", "kW", "emitted", "absorbed");
  for (const auto& [name, part] :
       {std::pair{"gas", exchange.gas()}, {"walls", all_walls(exchange)}})
    text += fmt::format("{:<8}{:>22.5g}{:>22}\n", name, part.emitted,
                        with_error(exchange.absorbed(part)));
  if (const std::int64_t lost = lost_bundles(exchange); lost != 0)
    text += fmt::format("{} bundles were given up after 2^20 reflections\n", lost);

  text += fmt::format("\n{:<8}{:>22}{:>22}\n", "kW/m2", "incident", "net");
  for (std::size_t side = 0; side < model.walls.size(); ++side) {
    if (model.walls[side].is_mirror) continue;
    const auto [incident, net] = wall_fluxes(model, exchange, side);
    text +=
        fmt::format("{:<8}{:>22}{:>22}\n", wall_names[side], with_error(incident), with_error(net));
  }
  if (model.gauges.empty()) return text;
  const bool is_measured =
      std::ranges::any_of(model.gauges, [](const Gauge& each) { return !each.measured.empty(); });
  text += fmt::format("\n{:<8}{:>22}{:>22}{}\n", "gauge", "at", "incident kW/m2",
                      is_measured ? "            measured" : "");
  for (std::size_t i = 0; i < model.gauges.size(); ++i) {
    const Gauge& gauge = model.gauges[i];
    text += fmt::format(
        "{:<8}{:>22}{:>22}", gauge.name.empty() ? std::to_string(i + 1) : gauge.name,
        fmt::format("{:g}", fmt::join(gauge.position, ", ")), with_error(outcome.gauges[i]));
    if (!gauge.measured.empty())
      text += fmt::format("{:>20}", with_error({gauge.measured[0], gauge.measured[1]}));
    text += '\n';
  }
  return text;
}

std::string json_of(const Model& model, const Outcome& outcome, const Device& device) {
  using Json = nlohmann::ordered_json;
  const Exchange& exchange = outcome.exchange;
  const auto pair = [](const Estimate& estimate) {
    return Json{{"value", estimate.value}, {"error", estimate.error}};
  };
  const auto powers = [&](const Balance& part) {
    return Json{{"emitted", part.emitted}, {"absorbed", pair(exchange.absorbed(part))}};
  };
  Json report{{"device", device.name()},       {"seconds", outcome.seconds},
              {"bundles", exchange.bundles()}, {"lost_bundles", lost_bundles(exchange)},
              {"power", exchange.power()},     {"gas", powers(exchange.gas())},
              {"walls", Json::object()},       {"gauges", Json::array()}};
  if (model.fire) report["flame_absorption"] = outcome.flame_absorption;
  for (std::size_t side = 0; side < model.walls.size(); ++side) {
    if (model.walls[side].is_mirror) continue;
    const auto [incident, net] = wall_fluxes(model, exchange, side);
    Json wall = powers(exchange.wall(side));
    wall["incident"] = pair(incident);
    wall["net"] = pair(net);
    report["walls"][std::string(wall_names[side])] = wall;
  }
  for (std::size_t i = 0; i < model.gauges.size(); ++i) {
    const Gauge& gauge = model.gauges[i];
    Json entry{{"position", gauge.position}, {"incident", pair(outcome.gauges[i])}};
    if (!gauge.name.empty()) entry["name"] = gauge.name;
    if (!gauge.measured.empty()) entry["measured"] = pair({gauge.measured[0], gauge.measured[1]});
    report["gauges"].push_back(entry);
  }
  return report.dump() + '\n';
}

std::string faces_csv(const Model& model, const Exchange& exchange) {
  std::string text = "wall,x,y,z,incident,incident_error,net,net_error\n";
  for (std::size_t side = 0; side < model.walls.size(); ++side) {
    if (model.walls[side].is_mirror) continue;
    const auto [first, end] = exchange.faces(side);
    for (Exchange::Cell face = first; face[2] < end[2]; ++face[2]) {
      for (face[1] = first[1]; face[1] < end[1]; ++face[1]) {
        for (face[0] = first[0]; face[0] < end[0]; ++face[0]) {
          Triple centre{};
          for (std::size_t axis = 0; axis < 3; ++axis) {
            centre[axis] = std::clamp(model.low[axis] + (face[axis] + 0.5) * model.cell_size(axis),
                                      model.low[axis], model.high[axis]);
          }
          const auto [incident, net] = face_fluxes(model, exchange, side, face);
          text += fmt::format("{},{:.10g},{:.6g},{:.3g},{:.6g},{:.3g}\n", wall_names[side],
                              fmt::join(centre, ","), incident.value, incident.error, net.value,
                              net.error);
        }
      }
    }
  }
  return text;
}

Value source_of(const Model& model, const Exchange& exchange) {
  Value source = Value::zeros(Scalar::f32, model.shape());
  const double volume = model.cell_size(0) * model.cell_size(1) * model.cell_size(2);
  const auto [nx, ny, nz] = model.cells;
  const std::span values = source.mutable_elements<float>();
  for (std::int64_t i = 0; i < nx * ny * nz; ++i) {
    const Balance cell = exchange.at({i % nx, i / nx % ny, i / nx / ny});
    values[i] = static_cast<float>((exchange.absorbed(cell).value - cell.emitted) / volume);
  }
  return source;
}

std::string plot_of(const Model& model, const Outcome& outcome) {
  const auto load = [&](std::size_t side) {
    return outcome.exchange.wall(side).ends / model.wall_area(side);
  };
  // Of a fire, the ground is the only wall that is real.
  std::size_t shown = 4;
  for (std::size_t side = 0; side < model.walls.size() && !model.fire; ++side) {
    if (load(side) > load(shown)) shown = side;
  }
  harness::Figure figure(model.gauges.empty() ? 1 : 2);
  figure.add(map_of(model, outcome.exchange, shown));
  if (!model.gauges.empty()) figure.add(chart_of(model, outcome));
  return figure.png();
}

}  // namespace treadle::radiation
