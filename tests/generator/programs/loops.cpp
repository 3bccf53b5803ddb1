// Loops, and the sharing out of variables that keeps a `parallel` free of races.
#include <algorithm>

#include "generator/programs/writer.hpp"

namespace treadle::generator {

/// The header of a loop with a new counter for each extent.
Text Writer::ranges(const Extents& extents) {
  std::vector<Text> texts;
  std::vector<Place> variables;
  for (const Text& extent : extents) {
    const bool is_narrow = percent(15);
    const Text pattern =
        is_narrow     ? word({"0..i32($0)", "0..=i32($0) - 1", "i32($0) - 1..=0 by -$1"})
        : percent(60) ? "0..$0"
                      : word({"1..$0", "1..$0 - 1", "0..=$0 - 1", "0..$0 by $1", "1..=$0 - 1 by $1",
                              "$0 - 1..=0 by -1", "$0 - 1..0 by -$1", "$2..$0", "0..min($2, $0)"});
    variables.push_back({fresh("j"), is_narrow ? Scalar::i32 : Scalar::i64});
    texts.push_back(variables.back().text + " in " +
                    fill(pattern, {extent, number(2, 3), small("9", 0)}));
  }
  // Only now, because the ranges of one loop cannot depend on each other.
  for (std::size_t i = 0; i < extents.size(); ++i) {
    scope_.counters.push_back({variables[i].text, extents[i]});
    scope_.places.push_back(variables[i]);
  }
  scope_.runs *= typical_count(extents);
  return joined(texts);
}

Text Writer::for_loop() {
  const Nested nested(scope_);
  const auto array = place([&](const Place& place) {
    return !place.extents.empty() && scope_.runs * typical_count(place.extents) <= max_runs;
  });
  const Text extent = array && percent(60) ? base_of(one_of(array->extents)) : number(2, 6);
  const Text directive = typical_count({extent}) <= 4 && percent(25) ? "@unroll " : "";
  const Text header = ranges(percent(15) ? Extents{extent, "2"} : Extents{extent});
  scope_.may_break = scope_.may_continue = true;
  return fill("$0for $1 {\n$2}\n", {directive, header, statements(1 + below(3))});
}

/// The counter moves first and is never marked, so the loop ends however its body is shrunk.
Text Writer::while_loop(int count) {
  const Text counter = fresh("count");
  const Text limit = small(word({"4", "9", "16"}));
  const Text pattern =
      word({"var $0 = $1;\nwhile $0 > 0 {\n$0 -= 1;\n$3}\n",
            "var $0 = $1;\nwhile $0 > 0 && ($2 || $0 > 2) {\n$0 -= 1;\n$3}\n",
            "var $0 = 0;\nwhile $0 < min($1, 16) {\n$0 += 1;\n$3}\n",
            "var $0 = $1;\nwhile true {\nif $0 <= 0 {\nbreak;\n}\n$0 -= 1;\n$3}\n"});
  scope_.places.push_back({counter, Scalar::i64});
  const Nested nested(scope_);
  scope_.runs *= 5;
  scope_.may_break = scope_.may_continue = true;
  return fill(pattern, {counter, limit, condition(), statements(count)});
}

/// The part of `whole` that a different subscript for each counter gives to one iteration.
std::optional<Place> Writer::owned_part(const Place& whole, const std::vector<Counter>& counters) {
  std::vector<Text> subscripts(whole.extents.size(), "..");
  for (const Counter& counter : counters) {
    std::size_t axis = 0;
    while (axis < subscripts.size() &&
           (subscripts[axis] != ".." || base_of(whole.extents[axis]) != counter.extent)) {
      ++axis;
    }
    if (axis == subscripts.size()) return std::nullopt;
    const Text& extent = whole.extents[axis];
    const Text pattern = extent == "n + 2"       ? word({"$0", "$0 + 1", "$0 + 2"})
                         : extent == "2 * n + 1" ? word({"2 * $0", "2 * $0 + 1", "$0 + n"})
                                                 : word({"$0", "$0", "$0", "$1 - 1 - $0"});
    subscripts[axis] = fill(pattern, {counter.name, extent});
  }
  Place part{fill("$0[$1]", {whole.text, joined(subscripts)}), whole.type, {}, true};
  for (std::size_t axis = 0; axis < subscripts.size(); ++axis) {
    if (subscripts[axis] == "..") part.extents.push_back(whole.extents[axis]);
  }
  return part;
}

/// Makes each writable place owned, accumulated or read-only. Returns those of the first two kinds.
std::vector<Place> Writer::share_out(const Text& target, const std::vector<Counter>& counters) {
  std::vector<Place> outputs;
  for (Place& place : scope_.places) {
    const bool is_target = place.text == target;
    if (place.is_writable && (is_target || percent(30))) {
      if (auto part = is_target || percent(70) ? owned_part(place, counters) : std::nullopt) {
        place = std::move(*part);
        outputs.push_back(place);
        continue;
      }
      place.accumulator = is_float(place.type) ? word({"min", "max"})
                          : is_integer(place.type)
                              ? word({"+", "+", "+", "+", "min", "max", "*", "&", "|", "^"})
                              : word({"&", "|", "^"});
    }
    place.is_writable = false;
    if (!place.is_readable() && percent(75)) outputs.push_back(place);
  }
  scope_.structs.clear();
  return outputs;
}

std::optional<Text> Writer::parallel_loop() {
  const auto target = place([&](const Place& place) {
    return place.is_writable && (!place.extents.empty() || percent(20));
  });
  if (!target || scope_.result) return std::nullopt;
  Extents extents;
  for (const Text& extent : target->extents) extents.push_back(base_of(extent));
  if (extents.empty()) extents = {base_of(any_extent())};
  if (extents.size() > 1 && percent(20)) std::swap(extents.front(), extents.back());
  while (extents.size() > 1 && percent(35)) extents.pop_back();
  if (!can_afford(extents)) return std::nullopt;
  if (scope_.parallel_depth == 0) --kernels_left_;

  const Nested nested(scope_);
  ++scope_.parallel_depth;
  const Text header = ranges(extents);
  const std::vector<Place> outputs =
      share_out(target->text, {scope_.counters.end() - std::ssize(extents), scope_.counters.end()});
  const std::size_t first_local = scope_.places.size();
  scope_.may_break = false;
  scope_.may_continue = true;

  Text body = marked(scalar_declaration(true));
  const int shape = below(100);
  if (scope_.parallel_depth == 1 && shape < 25 && scope_.runs * 8 <= max_runs) {
    // Set-up, a heavy loop of varying length and a finish: the shape that refills lanes.
    body += marked(scalar_declaration(true));
    body += statements(2 + below(3));
    body += marked(while_loop(5 + below(5)));
    body += statements(below(2));
  } else if (scope_.parallel_depth == 1 && shape < 50) {
    // A team: an array of its own, and phases that pass values through it.
    body += marked(array_declaration());
    for (int phase = 1 + below(3); phase > 0; --phase) {
      body += marked(parallel_loop().value_or(""));
      body += statements(below(2));
    }
  } else {
    body += statements(below(scope_.parallel_depth == 1 ? 6 : 3));
  }
  for (const Place& output : outputs) {
    if (!can_index(output)) continue;
    const Text result = digest(output.type, first_local);
    body += marked(output.is_writable
                       ? fill("$0 $1= $2;\n",
                              {element(output, 1),
                               output.type != Scalar::boolean && percent(50) ? "+" : "", result})
                       : accumulation(output, result));
  }
  const Text directive = percent(90) ? "" : word({"@serial\n", "@team(32)\n", "@team(128)\n"});
  return fill("$0parallel $1 {\n$2}\n", {marked(directive), header, body});
}

}  // namespace treadle::generator
