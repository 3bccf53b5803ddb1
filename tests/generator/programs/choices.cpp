// Choosing types, extents and places.
#include <algorithm>

#include "generator/programs/writer.hpp"

namespace treadle::generator {

Text name(Scalar type) { return Text(name_of(type)); }

Text joined(const std::vector<Text>& parts) {
  Text text;
  for (const Text& part : parts) text += (text.empty() ? "" : ", ") + part;
  return text;
}

Text spelling(Scalar type, const Extents& extents) {
  return extents.empty() ? name(type) : fill("[$0]$1", {joined(extents), name(type)});
}

Text base_of(const Text& extent) { return extent.find(" + ") != Text::npos ? "n" : extent; }

double typical_count(const Extents& extents) {
  double count = 1;
  for (const Text& extent : extents) {
    count *= base_of(extent) == "n" || extent.starts_with("found") ? 150
             : extent.starts_with("side")                          ? 50
             : std::isdigit(extent[0]) != 0                        ? std::stoi(extent)
                                                                   : 8;
  }
  return count;
}

Text root_of(const Place& place) { return place.text.substr(0, place.text.find('[')); }

/// Most values have one of a few types, so that they meet without conversions.
Scalar Writer::any_type() {
  const bool is_free = favourites_.size() < 3 || percent(25);
  return is_free ? static_cast<Scalar>(below(static_cast<int>(Scalar::f64) + 1))
                 : one_of(favourites_);
}

Scalar Writer::integer_type() {
  Scalar type = any_type();
  while (!is_integer(type)) type = any_type();
  return type;
}

Text Writer::any_extent() {
  if (scope_.result) return word({"3", "4", "16", "37"});
  return word({"n", "n", "n", "n", "n + 2", "2 * n + 1", "m", "m", "w", "3", "4", "16", "37"});
}

std::optional<Place> Writer::place(const Filter& filter) {
  std::vector<Place> fitting;
  std::copy_if(scope_.places.begin(), scope_.places.end(), std::back_inserter(fitting), filter);
  if (fitting.empty()) return std::nullopt;
  const int first = below(fitting.size());
  return fitting[percent(50) ? first : std::max(first, below(fitting.size()))];
}

bool Writer::can_afford(const Extents& extents) const {
  const bool is_vector = typical_count(extents) <= 4;
  const bool needs_kernel = !is_vector && scope_.parallel_depth == 0;
  return scope_.runs * typical_count(extents) <= max_runs && (!needs_kernel || kernels_left_ > 0);
}

}  // namespace treadle::generator
