// Elements, views and whole arrays.
#include <algorithm>

#include "generator/programs/writer.hpp"

namespace treadle::generator {

bool Writer::has_elements(const Text& extent) const {
  const auto runs_over_it = [&](const Counter& counter) { return counter.extent == extent; };
  return (extent != "n" && extent != "m" && extent != "length" && !extent.starts_with("found")) ||
         std::any_of(scope_.counters.begin(), scope_.counters.end(), runs_over_it);
}

bool Writer::can_index(const Place& place) const {
  return std::all_of(place.extents.begin(), place.extents.end(),
                     [&](const Text& extent) { return has_elements(extent); });
}

Text Writer::index(const Text& extent, int depth) {
  std::vector<Text> counters;
  for (const Counter& counter : scope_.counters) {
    if (counter.extent == base_of(extent)) counters.push_back(counter.name);
  }
  if (dares()) {
    return counters.empty() ? small(extent + " + 1")
                            : one_of(counters) + word({" + 1", " - 1", " * 2"});
  }
  if (counters.empty() || percent(20)) {
    return (depth < 0 || is_spent()) && percent(50) ? word({"0", extent + " - 1"})
                                                    : small(extent, depth);
  }
  const Text pattern =
      extent == "n + 2"       ? word({"$0", "$0 + 1", "$0 + 2"})
      : extent == "2 * n + 1" ? word({"2 * $0", "2 * $0 + 1", "$0 + n", "2 * $0 + 2"})
      : percent(55)
          ? "$0"
          : word({"$1 - 1 - $0", "$0 / 2", "($0 + $2) % $1", "max($0 - $2, 0)",
                  "min($0 + $2, $1 - 1)", "clamp($0 - 1, 0, $1 - 1)", "clamp($0 + $2, 0, $1 - 1)"});
  return fill(pattern, {one_of(counters), extent, number(1, 3)});
}

Text Writer::element(const Place& place, int depth) {
  if (place.extents.empty()) return place.text;
  std::vector<Text> indices;
  for (const Text& extent : place.extents) indices.push_back(index(extent, depth));
  return fill("$0[$1]", {place.text, joined(indices)});
}

std::optional<Text> Writer::view(const Place& place, const Extents& extents) {
  if (place.extents == extents && percent(90)) return place.text;
  if (extents.size() == 2 && place.extents == Extents{extents[1], extents[0]}) {
    return fill(percent(80) ? "transpose($0)" : "reshape($0, $1)", {place.text, joined(extents)});
  }
  std::vector<Text> subscripts;
  std::size_t next = 0;
  for (const Text& extent : place.extents) {
    if (next < extents.size() && extent == extents[next]) {
      subscripts.emplace_back("..");
      ++next;
    } else if (next < extents.size() && base_of(extent) == extents[next]) {
      subscripts.push_back(extent == "n + 2" ? word({"..n", "1..=n", "2.."})
                                             : word({"..n", "n + 1.."}));
      ++next;
    } else if (has_elements(extent)) {
      subscripts.push_back(index(extent, -1));
    } else {
      return std::nullopt;
    }
  }
  if (next < extents.size()) return std::nullopt;
  return fill("$0[$1]", {place.text, joined(subscripts)});
}

std::optional<Text> Writer::array_leaf(Scalar type, const Extents& extents) {
  if (extents.size() == 1 && typical_count(extents) <= 4 && percent(40)) {
    std::vector<Text> elements(std::stoi(extents[0]));
    for (Text& text : elements) text = value(type, -1);
    return fill("[$0]", {joined(elements)});
  }
  for (int attempt = 0; attempt < 6; ++attempt) {
    const auto found =
        place([&](const Place& place) { return place.is_readable() && !place.extents.empty(); });
    std::optional<Text> text = found ? view(*found, extents) : std::nullopt;
    if (text) return found->type == type ? text : fill("$0($1)", {name(type), *text});
  }
  return std::nullopt;
}

std::optional<Text> Writer::reduction(Scalar type, int depth) {
  const auto source = place([&](const Place& place) {
    return place.is_readable() && !place.extents.empty() && can_afford(place.extents);
  });
  if (!source) return std::nullopt;
  const Extents& extents = source->extents;
  const bool is_vector = typical_count(extents) <= 4;
  if (!is_vector && scope_.parallel_depth == 0) --kernels_left_;
  const Nested nested(scope_);
  scope_.runs *= typical_count(extents);
  const Text array = fill("$0($1)", {name(type), source->text});
  const Text other = value(type, depth, extents);
  if (percent(20)) {
    return fill("reduce($0 $1 $2, $3, $4)", {array, type == Scalar::boolean ? "^" : "+", other,
                                             literal(type), joining_function(type)});
  }
  if (type == Scalar::boolean) return fill("$0($1 ^ $2)", {word({"any", "all"}), array, other});
  // Only a vector's floats are summed in a fixed order.
  if ((is_vector || !is_float(type)) && percent(60)) {
    return fill(extents.size() == 1 && percent(40) ? "dot($0, $0 + $1)" : "sum($0 * $1)",
                {array, other});
  }
  if (!can_index(*source)) return std::nullopt;
  return fill("$0($1 - $2)", {word({"min", "max"}), array, other});
}

std::optional<Text> Writer::array_statement() {
  const auto target = place([&](const Place& place) {
    return place.is_writable && !place.extents.empty() && can_afford(place.extents);
  });
  if (!target) return std::nullopt;
  Extents extents = target->extents;
  if (extents.size() > 1 && percent(30)) extents.erase(extents.begin() + below(extents.size()));
  if (extents.size() == 2 && percent(20)) std::swap(extents[0], extents[1]);
  if (percent(50)) extents[0] = base_of(extents[0]);
  const auto text = view(*target, extents);
  if (!text) return std::nullopt;
  if (typical_count(extents) > 4 && scope_.parallel_depth == 0) --kernels_left_;
  const Nested nested(scope_);
  scope_.runs *= typical_count(extents);
  return assignment(*text, target->type, extents);
}

std::optional<Text> Writer::exchange() {
  const auto first = place([&](const Place& place) { return place.is_writable; });
  if (!first) return std::nullopt;
  const bool is_whole = percent(70) && scope_.runs * typical_count(first->extents) <= max_runs;
  const auto second = place([&](const Place& place) {
    return place.is_writable && place.type == first->type &&
           (is_whole ? place.extents == first->extents && place.text != first->text
                     : can_index(place) && can_index(*first));
  });
  if (!second) return std::nullopt;
  if (is_whole) return fill("swap($0, $1);\n", {first->text, second->text});
  return fill("swap($0, $1);\n", {element(*first, 0), element(*second, 0)});
}

}  // namespace treadle::generator
