#include "gpr/simulation.hpp"

#include <bit>
#include <cmath>

#include "harness/columns.hpp"
#include "harness/own_function.hpp"
#include "harness/progress.hpp"

namespace treadle::gpr {
namespace {

/// From x, y and z to the arrays' axes. A cyclic change keeps the curl's sign.
template <class T, class Given>
std::vector<T> turned(const std::array<Given, 3>& triple, const Layout& layout) {
  std::vector<T> parts;
  for (std::size_t i = 0; i < 3; ++i)
    parts.push_back(static_cast<T>(triple[(i + layout.rotation) % 3]));
  return parts;
}

template <class T>
std::vector<T> on_grid(Triple point, const Layout& layout) {
  for (std::size_t axis = 0; axis < 3; ++axis) point[axis] -= layout.origin[axis];
  return turned<T>(point, layout);
}

template <class T, class Item, class Get>
Value points_on_grid(const std::vector<Item>& items, Get get, const Layout& layout) {
  return harness::column<T, 3>(
      items, [&](const Item& item) { return on_grid<T>(std::invoke(get, item), layout); });
}

Value grid_of(const Layout& layout) {
  const Value inside =
      Value::record({"low", "high"}, {Value::array(on_grid<float>(layout.low, layout)),
                                      Value::array(on_grid<float>(layout.high, layout))});
  return Value::record({"cells", "cell_size", "border", "inside", "time_step"},
                       {Value::array(turned<std::int64_t>(layout.cells, layout)),
                        Value::array(turned<double>(layout.cell, layout)),
                        Value::array(turned<std::int64_t>(layout.border, layout)), inside,
                        Value::of(layout.time_step)});
}

Value shapes_of(const std::vector<Solid>& solids, const Layout& layout) {
  return Value::record({"kind", "a", "b", "radius", "material"},
                       {harness::column<std::int32_t>(solids, &Solid::kind),
                        points_on_grid<float>(solids, &Solid::a, layout),
                        points_on_grid<float>(solids, &Solid::b, layout),
                        harness::column<float>(solids, &Solid::radius),
                        harness::column<std::int32_t>(solids, &Solid::material)});
}

Value materials_of(const Model& model) {
  const auto field = [&](double Material::*member) {
    return harness::column<double>(model.materials, member);
  };
  return Value::record({"permittivity", "conductivity", "permeability", "magnetic_loss"},
                       {field(&Material::permittivity), field(&Material::conductivity),
                        field(&Material::permeability), field(&Material::magnetic_loss)});
}

template <class Item>
Value antennas_of(const std::vector<Item>& items, std::int64_t trace, const Layout& layout) {
  const auto component = [&](const Item& item) {
    return item.antenna.component / 3 * 3 + (item.antenna.component + 3 - layout.rotation) % 3;
  };
  const auto position = [&](const Item& item) {
    Triple at = item.antenna.position;
    for (std::size_t axis = 0; axis < 3; ++axis) at[axis] += trace * item.antenna.step[axis];
    return at;
  };
  return Value::record({"component", "position"},
                       {harness::column<std::int64_t>(items, component),
                        points_on_grid<double>(items, position, layout)});
}

/// As in gprMax, an electric dipole is as long as a cell of the file.
Value moments_of(const Model& model, const Layout& layout) {
  Value moments = Value::zeros(Scalar::f32, {std::ssize(model.sources), layout.steps});
  auto next = moments.mutable_elements<float>().begin();
  for (const Source& source : model.sources) {
    const bool is_electric = source.antenna.component < 3;
    const double length = is_electric ? model.cell[source.antenna.component] : 1;
    for (std::int64_t step = 0; step < layout.steps; ++step, ++next) {
      const double time = (step + (is_electric ? 0.5 : 0)) * layout.time_step;
      if (time >= source.start && time <= source.stop)
        *next = static_cast<float>(length * source.waveform.at(time - source.start));
    }
  }
  return moments;
}

}  // namespace

Value scan(const Model& model, const Layout& layout, const Settings& settings,
           const Device& device) {
  const harness::OwnFunction function("gpr", "a_scan");
  harness::ProgressBar bar("steps", layout.steps * settings.traces);
  const auto advance = bar.callback();
  const auto room = std::bit_ceil(static_cast<std::uint64_t>(std::ranges::max(layout.cells)));
  Arguments arguments{{"grid", grid_of(layout)},
                      {"shapes", shapes_of(model.solids, layout)},
                      {"materials", materials_of(model)},
                      {"moments", moments_of(model, layout)},
                      {"room", Value::of(std::max<std::int64_t>(room, 256))},
                      {"is_yee", Value::of(settings.is_yee)},
                      {"reports", Value::of(static_cast<bool>(advance))}};
  const CallOptions options{
      .print = [&](const std::string& steps) { advance(std::stoll(steps), 0); }};

  Value samples =
      Value::zeros(Scalar::f32, {std::ssize(model.channels), layout.steps, settings.traces});
  const std::span all = samples.mutable_elements<float>();
  for (std::int64_t trace = 0; trace < settings.traces; ++trace) {
    arguments["sources"] = antennas_of(model.sources, trace, layout);
    arguments["receivers"] = antennas_of(model.channels, trace, layout);
    const Value result = function.call(arguments, device, options);
    const std::span own = result.elements<float>();
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (!std::isfinite(own[i]))
        throw Error(model.origin + ": the fields overflow; lower the waveform's amplitude");
      all[i * settings.traces + trace] = own[i];
    }
  }
  return samples;
}

}  // namespace treadle::gpr
