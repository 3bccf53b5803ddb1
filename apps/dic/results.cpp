#include "dic/results.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/plot.hpp"

namespace treadle::dic {
namespace {

harness::Heatmap map_of(const Value& field, const Grid& grid, std::string title, std::string unit) {
  const auto axis = [&](const char* label, double first, std::int64_t count) {
    return harness::Axis{label, first - 0.5 * grid.step,
                         first + (static_cast<double>(count) - 0.5) * grid.step};
  };
  const std::span<const float> values = field.elements<float>();
  return {.title = std::move(title),
          .across = axis("x (px)", grid.x, grid.columns),
          .down = axis("y (px)", grid.y, grid.rows),
          .value_label = std::move(unit),
          .columns = static_cast<std::size_t>(grid.columns),
          .values = {values.begin(), values.end()},
          .is_to_scale = true};
}

}  // namespace

std::array<std::size_t, status_names.size()> count_statuses(const Value& points) {
  std::array<std::size_t, status_names.size()> counts{};
  for (const std::int32_t status : points["status"].elements<std::int32_t>()) ++counts.at(status);
  return counts;
}

double quantile(const Value& field, double share) {
  std::vector<float> numbers;
  std::ranges::copy_if(field.elements<float>(), std::back_inserter(numbers),
                       [](float number) { return std::isfinite(number); });
  if (numbers.empty()) return NAN;
  const auto wanted =
      numbers.begin() + std::lround(share * static_cast<double>(numbers.size() - 1));
  std::ranges::nth_element(numbers, wanted);
  return *wanted;
}

std::string table_of(const Value& points, const Grid& grid) {
  std::string text = "x,y,";
  std::vector<std::span<const float>> fields;
  for (const char* name : {"u", "v", "exx", "eyy", "exy", "zncc"}) {
    text += fmt::format("{},", name);
    fields.push_back(points[name].elements<float>());
  }
  text += "iterations,status\n";
  const auto iterations = points["iterations"].elements<std::int32_t>();
  const auto statuses = points["status"].elements<std::int32_t>();
  const auto out = std::back_inserter(text);
  for (std::int64_t i = 0; i < grid.rows * grid.columns; ++i) {
    fmt::format_to(out, "{},{},", grid.x + i % grid.columns * grid.step,
                   grid.y + i / grid.columns * grid.step);
    // A NaN may have a sign, which would be printed.
    for (const auto& field : fields)
      fmt::format_to(out, "{},", std::isnan(field[i]) ? NAN : field[i]);
    fmt::format_to(out, "{},{}\n", iterations[i], status_names.at(statuses[i]));
  }
  return text;
}

std::string maps_of(const Value& points, const Grid& grid) {
  harness::Figure figure(6);
  // A few wild points do not set the colours.
  constexpr double tail = 0.005;
  const auto add = [&](const char* name, const char* title, bool is_strain) {
    harness::Heatmap map = map_of(points[name], grid, title, is_strain ? "strain" : "px");
    const double low = quantile(points[name], tail);
    const double high = quantile(points[name], 1 - tail);
    if (!std::isnan(low)) {
      map.signed_centre = is_strain ? 0 : (low + high) / 2;
      map.signed_limit =
          std::max({high - map.signed_centre, map.signed_centre - low, is_strain ? 1e-6 : 1e-3});
    }
    figure.add(map);
  };
  add("u", "Displacement u", false);
  add("v", "Displacement v", false);
  harness::Heatmap mismatch = map_of(points["zncc"], grid, "Mismatch", "1 - ZNCC");
  for (double& value : mismatch.values) value = std::max(1 - value, 1e-6);
  figure.add(mismatch);
  add("exx", "Strain exx", true);
  add("eyy", "Strain eyy", true);
  add("exy", "Strain exy", true);
  return figure.png();
}

}  // namespace treadle::dic
