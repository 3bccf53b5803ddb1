#include "dem/simulation.hpp"

#include <fmt/core.h>

#include <cmath>
#include <ctime>

#include "harness/columns.hpp"

namespace treadle::dem {
namespace {

using harness::column;

constexpr std::int64_t slice = 16;  // as in dem_state.tdl

std::array<double, 4> four(const Vector& vector, double last, double factor = 1) {
  return {vector[0] * factor, vector[1] * factor, vector[2] * factor, last};
}

Value model_of(const Setup& setup, double reach, double unit) {
  const Material& material = setup.material;
  const auto single = [](double number) { return Value::of(static_cast<float>(number)); };
  return Value::record(
      {"unit", "skin", "reach", "time_step", "gravity", "normal_modulus", "shear_modulus",
       "damping", "friction"},
      {single(unit), single(setup.skin), Value::of(reach), single(setup.time_step),
       Value::array(std::vector<float>(setup.gravity.begin(), setup.gravity.end())),
       single(4.0 / 3 * material.contact_modulus()), single(8 * material.contact_shear_modulus()),
       single(material.damping()), single(material.friction)});
}

Arguments first_state(const Setup& setup) {
  const std::vector<Sphere>& all = setup.spheres.all;
  const double reach = std::ranges::max(all, {}, &Sphere::diameter).diameter + setup.skin;
  const double unit = std::exp2(std::ceil(std::log2(reach)) - 29);
  const auto anchor = [&](const Sphere& sphere) {
    const auto units = [&](double length) -> std::int64_t { return std::llround(length / unit); };
    const auto [x, y, z] = sphere.position;
    return std::array{units(x), units(y), units(z), units(sphere.diameter / 2)};
  };
  const auto number = [&](const Sphere& sphere) { return &sphere - all.data(); };
  const auto velocity = [](const Sphere& sphere) {
    return four(sphere.velocity, 1 / sphere.mass());
  };
  const auto rim = [](const Sphere& sphere) {
    return four(sphere.spin, 2 / sphere.diameter, sphere.diameter / 2);
  };
  const auto surface = [](const Wall& wall) { return four(wall.normal, wall.friction); };
  return {
      {"spheres",
       Value::record({"id", "number", "anchor", "listed"},
                     {column<std::int32_t>(all, &Sphere::id), column<std::int32_t>(all, number),
                      column<std::int64_t, 4>(all, anchor), column<std::int32_t, 3>(all, anchor)})},
      {"motion", Value::record({"place", "velocity", "rim"},
                               {column<std::int32_t, 4>(all, anchor),
                                column<float, 4>(all, velocity), column<float, 4>(all, rim)})},
      {"rows", Value::zeros(Scalar::i32, {(std::ssize(all) + slice - 1) / slice + 1})},
      {"slots", Value::zeros(Scalar::i32, {0, slice})},
      {"memory", Value::zeros(Scalar::f32, {0, 4, slice})},
      {"walls", Value::record({"normal", "offset", "surface"},
                              {column<double, 3>(setup.walls, &Wall::normal),
                               column<double>(setup.walls, &Wall::offset),
                               column<float, 4>(setup.walls, surface)})},
      {"model", model_of(setup, reach, unit)},
  };
}

void require_apart(const Setup& setup, const Frame& frame) {
  if (frame.summary.overlap <= 0.5) return;
  const std::span<const float> overlaps = frame.spheres["overlap"].elements<float>();
  const Sphere& worst = setup.spheres.all[std::ranges::max_element(overlaps) - overlaps.begin()];
  throw Error(fmt::format(
      "sphere {} starts {:.3g} deep in another or in a wall, and its diameter is {:g}; an overlap "
      "may be half a radius",
      worst.id, frame.summary.overlap * worst.diameter / 2, worst.diameter));
}

}  // namespace

Simulation::Simulation(const Setup& setup, Device device)
    : setup_(setup), device_(std::move(device)), state_(first_state(setup)) {
  relist();
  state_["earlier"] = state_["motion"];
  require_apart(setup, observe(0));
  advance(0);
}

/// Moves the parts in and out again, since an `inout` array that is shared would be copied.
Value Simulation::call(const harness::OwnFunction& function,
                       std::initializer_list<const char*> parts, Arguments arguments) {
  for (const char* part : parts) arguments.insert(state_.extract(part));
  Value result = function.call(arguments, device_);
  for (const char* part : parts) state_.insert(arguments.extract(part));
  return result;
}

void Simulation::relist() {
  static const harness::OwnFunction function("dem_neighbours", "relist");
  const Value parts =
      call(function, {"spheres", "motion", "rows", "slots", "memory", "walls", "model"});
  for (const std::string& name : parts.names()) state_[name] = parts[name];
  ++totals_.listings;
}

void Simulation::advance(std::int64_t end) {
  static const harness::OwnFunction function("dem", "advance");
  const Value result =
      call(function, {"spheres", "motion", "earlier", "rows", "slots", "memory", "walls", "model"},
           {{"first", Value::of(step_)}, {"end", Value::of(end)}});
  step_ = result["step"].as<std::int64_t>();
  is_stale_ = result["is_stale"].as<bool>();
}

Frame Simulation::observe(std::int64_t step) {
  static const harness::OwnFunction function("dem", "observe");
  const Value seen =
      call(function, {"spheres", "motion", "earlier", "rows", "slots", "memory", "walls", "model"},
           {{"step", Value::of(step)}});
  Summary summary = totals_;
  summary.step = step;
  summary.time = static_cast<double>(step) * setup_.time_step;
  summary.kinetic_energy = seen["kinetic_energy"].as<double>();
  summary.contacts = static_cast<double>(seen["contacts"].as<std::int64_t>()) /
                     static_cast<double>(setup_.spheres.all.size());
  summary.overlap = seen["deepest"].as<float>();
  return {summary, seen["spheres"]};
}

Frame Simulation::frame_at(std::int64_t step, const std::function<void(std::int64_t)>& report) {
  const std::int64_t stride =
      std::max<std::int64_t>(64, 4'000'000 / std::ssize(setup_.spheres.all));
  const harness::Stopwatch stopwatch;
  const std::clock_t start = std::clock();
  // The velocities at a step are known once its forces are, which the next one computes.
  while (step_ <= step) {
    const std::int64_t before = step_;
    if (is_stale_) relist();
    advance(std::min(step + 1, step_ + stride));
    report(step_ - before);
  }
  totals_.seconds += stopwatch.seconds();
  totals_.processor_seconds += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  return observe(step);
}

}  // namespace treadle::dem
