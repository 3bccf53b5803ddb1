#include "radiation/model.hpp"

#include <fmt/format.h>

#include <cmath>

#include "formats/format.hpp"

namespace treadle::radiation {
namespace {

using harness::Field;

constexpr harness::Range kelvins{0, 1e5};
constexpr harness::Range per_metre{0, 1e9};
constexpr harness::Range coordinate{-1e7, 1e7};
constexpr harness::Range extent{1e-9, 1e7};
constexpr std::int64_t most_cells = 1 << 28;

std::pair<Triple, Triple> corners_of(const Field& box) {
  const Triple low = box["low"].triple(coordinate);
  const Triple high = box["high"].triple(coordinate);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (high[axis] - low[axis] < extent.low)
      box.fail(fmt::format("`high` is not above `low` in {}", "xyz"[axis]));
  }
  return {low, high};
}

/// One number for all cells, or a file with a number for each.
Value field_of(const Field& given, harness::Range range, Model& model) {
  const Shape shape = model.shape();
  if (!given.is_text()) {
    Value field = Value::zeros(Scalar::f32, shape);
    std::ranges::fill(field.mutable_elements<float>(), given.number_or(0, range));
    return field;
  }
  model.files.push_back(given.file());
  Value field = formats::load(given.file(), Type::of(Scalar::f32, Shape(3, any_size)));
  if (field.shape() != shape) {
    given.fail(fmt::format("the array's shape is [{}], but the cells as [z, y, x] are [{}]",
                           fmt::join(field.shape(), ", "), fmt::join(shape, ", ")));
  }
  const std::span values = field.elements<float>();
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    if (values[i] >= range.low && values[i] <= range.high) continue;
    given.fail(fmt::format("element [{}, {}, {}] is {}, which is not from {} to {}",
                           i / shape[2] / shape[1], i / shape[2] % shape[1], i % shape[2],
                           values[i], range.low, range.high));
  }
  return field;
}

Wall wall_of(const Field& given, const Wall& usual) {
  if (!given.is_given()) return usual;
  if (given.is_text()) {
    given.choice({"mirror"});
    return {.emissivity = 0, .is_mirror = true};
  }
  const Wall base = usual.is_mirror ? Wall{} : usual;
  return {given["temperature"].number_or(base.temperature, kelvins),
          given["emissivity"].number_or(base.emissivity, harness::fraction)};
}

std::vector<std::array<double, 2>> profile_of(const Field& given) {
  if (!given.is_list()) return {{0, given.number(kelvins)}};
  std::vector<std::array<double, 2>> points;
  for (const Field& point : given.items()) {
    const double height = point.numbers(2)[0];
    if (!points.empty() && height <= points.back()[0]) point.fail("the heights must rise");
    points.push_back({height, point.items()[1].number(kelvins)});
  }
  if (points.empty()) given.fail("there is no [height, temperature]");
  return points;
}

void stand(Zone& zone, const Triple& base, double diameter, double height) {
  zone.low = {base[0] - diameter / 2, base[1] - diameter / 2, base[2]};
  zone.high = {base[0] + diameter / 2, base[1] + diameter / 2, base[2] + height};
}

Zone zone_of(const Field& given) {
  Zone zone{given};
  zone.shape =
      static_cast<Zone::Shape>(given["shape"].choice({"box", "sphere", "cylinder", "cone"}));
  if (zone.shape == Zone::Shape::box) {
    std::tie(zone.low, zone.high) = corners_of(given);
  } else if (zone.shape == Zone::Shape::sphere) {
    const double diameter = given["diameter"].number(extent);
    const auto [x, y, z] = given["centre"].triple(coordinate);
    stand(zone, {x, y, z - diameter / 2}, diameter, diameter);
  } else {
    stand(zone, given["base"].triple(coordinate), given["diameter"].number(extent),
          given["height"].number(extent));
  }
  zone.absorption = given["absorption"].number(per_metre);
  zone.temperatures = profile_of(given["temperature"]);
  return zone;
}

Fire fire_of(const Field& given, const Model& model) {
  const double diameter = given["diameter"].number(extent);
  const double heat_release = given["heat_release"].number(harness::positive);
  const double heskestad_height = 0.235 * std::pow(heat_release, 0.4) - 1.02 * diameter;
  const double height = given["height"].number_or(heskestad_height, extent);
  if (height <= 0)
    given.fail("Heskestad's correlation gives so weak a fire no flame: give `height`");
  Fire fire{{given, Zone::Shape::cone},
            heat_release * given["radiative_fraction"].number({0, 1, true})};
  stand(fire.flame, given["base"].triple(coordinate), diameter, height);
  fire.flame.temperatures = profile_of(given["temperature"]);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto [low, high] = std::pair{fire.flame.low[axis], fire.flame.high[axis]};
    if (low >= model.low[axis] - 1e-9 && high <= model.high[axis] + 1e-9) continue;
    given.fail(fmt::format("the flame leaves the domain: in {} it reaches from {:.4g} to {:.4g} m",
                           "xyz"[axis], low, high));
  }
  return fire;
}

Gauge gauge_of(const Field& given, const Model& model) {
  Gauge gauge{given["name"].text_or(""), given["position"].triple(), given["normal"].triple()};
  const double length = std::hypot(gauge.normal[0], gauge.normal[1], gauge.normal[2]);
  if (length == 0) given["normal"].fail("it has no direction");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    gauge.normal[axis] /= length;
    if (gauge.position[axis] < model.low[axis] || gauge.position[axis] > model.high[axis])
      given["position"].fail(fmt::format("it is outside the domain in {}", "xyz"[axis]));
  }
  if (given["measured"].is_given())
    gauge.measured = given["measured"].numbers(2, harness::not_negative);
  return gauge;
}

}  // namespace

Model::Model(const harness::Scenario& scenario)
    : root(scenario.root()), description(root["description"].text_or("")) {
  std::tie(low, high) = corners_of(root["domain"]);
  const Field counts = root["domain"]["cells"];
  counts.triple();
  for (std::size_t axis = 0; axis < 3; ++axis) cells[axis] = counts.items()[axis].whole(1, 1 << 16);
  if ((cells[0] + 2) * (cells[1] + 2) * (cells[2] + 2) > most_cells)
    counts.fail("there are over 2^28 cells and faces of walls");

  const Wall usual = wall_of(root["walls"]["all"], {});
  for (std::size_t side = 0; side < walls.size(); ++side)
    walls[side] = wall_of(root["walls"][wall_names[side]], usual);
  for (const Field& zone : root["zones"].items()) zones.push_back(zone_of(zone));
  if (root["fire"].is_given()) fire = fire_of(root["fire"], *this);
  for (const Field& gauge : root["gauges"].items()) gauges.push_back(gauge_of(gauge, *this));
  absorption = field_of(root["gas"]["absorption"], per_metre, *this);
  temperature = field_of(root["gas"]["temperature"], kelvins, *this);
  scenario.refuse_unknown();
}

double Model::wall_area(std::size_t side) const {
  const std::size_t first = (side / 2 + 1) % 3;
  const std::size_t second = (side / 2 + 2) % 3;
  return (high[first] - low[first]) * (high[second] - low[second]);
}

}  // namespace treadle::radiation
