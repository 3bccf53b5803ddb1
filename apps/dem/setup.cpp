#include "dem/setup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "dem/lammps_data.hpp"

namespace treadle::dem {
namespace {

using harness::Field;
using harness::positive;

constexpr std::int64_t most_steps = 1'000'000'000'000;
constexpr std::size_t most_walls = 64;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double length(const Vector& a) { return std::hypot(a[0], a[1], a[2]); }

Bounds read_bounds(const Field& field) {
  const Bounds bounds{field["low"].triple(), field["high"].triple()};
  if (!std::ranges::equal(bounds.low, bounds.high, std::less()))
    field.fail("`low` must be under `high` along each axis");
  return bounds;
}

/// One sphere in each cell of a cubic lattice, anywhere that keeps it inside its cell.
Spheres fill_block(const Field& field) {
  Spheres spheres{.box = read_bounds(field)};
  const Field size = field["diameter"];
  const std::vector<double> range =
      size.is_list() ? size.numbers(2, positive) : std::vector(2, size.number(positive));
  if (range[0] > range[1]) size.fail("the smaller diameter comes first");
  const double density = field["density"].number(positive);
  const Vector velocity = field["velocity"].triple_or({});
  std::mt19937_64 generator(field["seed"].whole_or(1, 0, INT64_MAX));
  const auto uniform = [&] { return std::ldexp(static_cast<double>(generator() >> 11), -53); };

  // The slack keeps equal spheres from standing in perfect columns.
  const double pitch = range[0] == range[1] ? 1.02 * range[1] : range[1];
  Vector cells{};
  for (int axis = 0; axis < 3; ++axis)
    cells[axis] = std::floor((spheres.box.high[axis] - spheres.box.low[axis]) / pitch + 1e-9);
  const double count = cells[0] * cells[1] * cells[2];
  if (!(count >= 1 && count <= most_spheres))
    field.fail(fmt::format("the block holds {:g} spheres, not 1 to {}", count, most_spheres));
  for (std::int64_t id = 1; id <= std::llround(count); ++id) {
    Sphere sphere{.id = id,
                  .diameter = std::lerp(range[0], range[1], uniform()),
                  .density = density,
                  .velocity = velocity};
    std::int64_t rest = id - 1;
    for (int axis = 0; axis < 3; ++axis) {
      const auto cell = static_cast<double>(rest % std::llround(cells[axis]));
      rest /= std::llround(cells[axis]);
      sphere.position[axis] = spheres.box.low[axis] + (cell + 0.5) * pitch +
                              (uniform() - 0.5) * (pitch - sphere.diameter);
    }
    spheres.all.push_back(sphere);
  }
  return spheres;
}

void require_sizes(const Spheres& spheres, const Field& field) {
  const double largest = std::ranges::max(spheres.all, {}, &Sphere::diameter).diameter;
  for (const Sphere& sphere : spheres.all) {
    if (sphere.diameter < least_diameter || sphere.diameter > most_diameter ||
        sphere.mass() < least_mass || sphere.mass() > most_mass) {
      field.fail(fmt::format(
          "sphere {} has the diameter {:g} and the mass {:g}, which must be {:g} to {:g} and {:g} "
          "to {:g}: choose other units",
          sphere.id, sphere.diameter, sphere.mass(), least_diameter, most_diameter, least_mass,
          most_mass));
    }
    if (sphere.diameter < largest / 100)
      field.fail(fmt::format("sphere {} is under a hundredth as wide as the largest", sphere.id));
    if (length(sphere.position) > 1e8 * largest)
      field.fail(fmt::format("sphere {} is over 10^8 diameters from the origin", sphere.id));
  }
}

Wall read_wall(const Field& field, const Setup& setup) {
  Wall wall{.friction = setup.material.friction};
  if (!field.is_text()) wall.friction = field["friction"].number_or(wall.friction, {0, 1e4});
  if (const Field face = field.is_text() ? field : field["face"]; face.is_given()) {
    const std::size_t index = face.choice({"xlo", "xhi", "ylo", "yhi", "zlo", "zhi"});
    const bool is_high = index % 2 == 1;
    wall.normal[index / 2] = is_high ? -1 : 1;
    wall.offset = dot(wall.normal, is_high ? setup.spheres.box.high : setup.spheres.box.low);
  } else {
    wall.normal = field["normal"].triple();
    const double size = length(wall.normal);
    if (size == 0) field["normal"].fail("a normal cannot be zero");
    for (double& part : wall.normal) part /= size;
    wall.offset = dot(wall.normal, field["point"].triple());
  }
  for (const Wall& other : setup.walls) {
    if (other.normal == wall.normal && other.offset == wall.offset)
      field.fail("this wall is given twice");
  }
  for (const Sphere& sphere : setup.spheres.all) {
    if (dot(wall.normal, sphere.position) <= wall.offset)
      field.fail(fmt::format("the centre of sphere {} is on or behind this wall", sphere.id));
  }
  return wall;
}

/// Infinite if it depends on a time step that is still to be chosen.
double stated_duration(const harness::Scenario& scenario) {
  if (scenario["duration"].is_given() == scenario["steps"].is_given())
    scenario.root().fail("give either `duration` or `steps`");
  if (scenario["duration"].is_given()) return scenario["duration"].number(positive);
  return static_cast<double>(scenario["steps"].whole(1, most_steps)) *
         scenario["time_step"].number_or(HUGE_VAL, positive);
}

/// The fastest approach at the start, with a fall from the highest sphere to the foot of the box,
/// or as far as there is time for.
double impact_speed(const Setup& setup, double duration) {
  const Spheres& spheres = setup.spheres;
  Bounds velocities{spheres.all[0].velocity, spheres.all[0].velocity};
  double fastest = 0;
  double top = -HUGE_VAL;
  for (const Sphere& sphere : spheres.all) {
    std::ranges::transform(velocities.low, sphere.velocity, velocities.low.begin(),
                           std::ranges::min);
    std::ranges::transform(velocities.high, sphere.velocity, velocities.high.begin(),
                           std::ranges::max);
    fastest = std::max(fastest, length(sphere.velocity));
    top = std::max(top, -dot(setup.gravity, sphere.position));
  }
  Vector spread{};
  for (int axis = 0; axis < 3; ++axis) {
    spread[axis] = velocities.high[axis] - velocities.low[axis];
    top += std::max(setup.gravity[axis] * spheres.box.low[axis],
                    setup.gravity[axis] * spheres.box.high[axis]);
  }
  const double speed = std::clamp(length(spread), setup.walls.empty() ? 0 : fastest, 2 * fastest);
  if (top <= 0) return speed;
  return std::min(std::sqrt(speed * speed + 2 * top), speed + length(setup.gravity) * duration);
}

void choose_steps(const harness::Scenario& scenario, Setup& setup) {
  const Material& material = setup.material;
  const double speed = impact_speed(setup, stated_duration(scenario));
  // Hertz's time for two equal spheres, and Rayleigh's for a surface wave to cross one.
  double impact = HUGE_VAL;
  double wave = HUGE_VAL;
  double densest = 0;
  for (const Sphere& sphere : setup.spheres.all) {
    impact = std::min(impact, sphere.mass() * sphere.mass() / sphere.diameter);
    wave = std::min(wave, sphere.diameter * std::sqrt(sphere.density));
    densest = std::max(densest, sphere.density);
  }
  // Hertz's deepest overlap for equal spheres, in radii.
  const double depth = std::pow(5 * std::numbers::pi / 8 * std::numbers::sqrt2 * densest * speed *
                                    speed / material.contact_modulus(),
                                0.4);
  if (depth > 1) {
    scenario["material"]["youngs_modulus"].fail(
        fmt::format("this is too soft: spheres may meet at a speed of {:.3g}, and would sink "
                    "{:.3g} radii into each other",
                    speed, depth));
  }
  impact = 2.868 * std::pow(impact / std::pow(material.contact_modulus(), 2) / speed, 0.2);
  wave *= std::numbers::pi / 2 / (0.1631 * material.poissons_ratio + 0.8766) *
          std::sqrt(2 * (1 + material.poissons_ratio) / material.youngs_modulus);
  // Strong damping is itself stiff.
  const double usual = std::min(impact / 20, wave / 5) / std::max(1.0, 1.5 * material.damping());
  setup.time_step = scenario["time_step"].number_or(usual, positive);
  if (setup.time_step > impact / 8) {
    scenario["time_step"].fail(fmt::format(
        "{:g} is unstable: spheres may meet at a speed of {:.3g}, and that impact lasts {:.3g}, "
        "which must be 8 steps or more. Leave it out to get {:.3g}",
        setup.time_step, speed, impact, usual));
  }

  if (const Field duration = scenario["duration"]; duration.is_given()) {
    const double steps = std::ceil(duration.number(positive) / setup.time_step * (1 - 1e-12));
    if (steps > most_steps)
      duration.fail(fmt::format("that is {:.3g} steps, and the limit is 10^12", steps));
    setup.steps = std::llround(steps);
    if (!scenario["time_step"].is_given()) setup.time_step = duration.number() / steps;
  } else {
    setup.steps = scenario["steps"].whole(1, most_steps);
  }
  setup.frames = std::min(scenario["frames"].whole_or(10, 1, 1'000'000), setup.steps);
}

}  // namespace

double Material::contact_modulus() const {
  return youngs_modulus / (2 * (1 - poissons_ratio * poissons_ratio));
}

double Material::contact_shear_modulus() const {
  return youngs_modulus / (4 * (2 - poissons_ratio) * (1 + poissons_ratio));
}

double Material::damping() const {
  const double decay = -std::log(restitution);
  return std::sqrt(5.0) * decay / std::hypot(decay, std::numbers::pi);
}

Setup read_setup(const harness::Scenario& scenario) {
  Setup setup;
  const Field material = scenario["material"];
  setup.material = {material["youngs_modulus"].number({1e-6, 1e15}),
                    material["poissons_ratio"].number({-0.9, 0.5}),
                    material["restitution"].number({0.01, 1}),
                    material["friction"].number({0, 1e4})};
  setup.gravity = scenario["gravity"].triple_or({});

  const Field spheres = scenario["spheres"];
  if (spheres.is_text()) setup.data_file = spheres.file();
  setup.spheres = spheres.is_text() ? read_lammps_data(setup.data_file) : fill_block(spheres);
  require_sizes(setup.spheres, spheres);
  if (scenario["box"].is_given()) setup.spheres.box = read_bounds(scenario["box"]);
  for (const Field& wall : scenario["walls"].items()) {
    if (setup.walls.size() == most_walls)
      wall.fail(fmt::format("there may be {} walls", most_walls));
    setup.walls.push_back(read_wall(wall, setup));
  }
  const auto [smallest, largest] = std::ranges::minmax(setup.spheres.all, {}, &Sphere::diameter);
  setup.skin = scenario["skin"].number_or(0.2 * smallest.diameter, {0, largest.diameter});
  choose_steps(scenario, setup);
  scenario.refuse_unknown();
  return setup;
}

}  // namespace treadle::dem
