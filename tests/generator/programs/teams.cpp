// Nested parallel loops: variables between the levels, and phases that pass values through them.
#include "generator/programs/writer.hpp"

namespace treadle::generator {
namespace {

constexpr int max_phase_depth = 4;

}  // namespace

/// Lengths around those of packets, warps and groups.
Extents Writer::team_extents() {
  for (int attempt = 0; attempt < 8; ++attempt) {
    Extents extents{word({"1", "4", "15", "16", "17", "31", "32", "33", "64", "300", "1500"})};
    if (!scope_.result && percent(45)) extents = {word({"n", "n", "n", "m", "w"})};
    if (percent(25)) {
      extents = {word({"2", "3", "8", "16"}), word({"4", "5", "16", "17", "32"})};
      if (!scope_.result && percent(40)) extents[below(2)] = word({"m", "w", "n"});
    }
    if (can_afford(extents)) return extents;
  }
  return {"4"};
}

/// A kernel with an input and an output that have an element for each inner iteration.
Text Writer::team_kernel() {
  const bool is_tiled = percent(25);
  Extents outer{word({"m", "m", "w", "3", "3", "1", "n"})};
  if (percent(15)) outer = {word({"2", "w"}), word({"m", "3"})};
  if (is_tiled) outer = percent(50) ? Extents{"n"} : Extents{word({"m", "37"}), word({"w", "n"})};
  Extents inner;
  if (!is_tiled) {
    const Nested nested(scope_);
    scope_.runs *= typical_count(outer);
    inner = team_extents();
  }
  Extents shape = outer;
  shape.insert(shape.end(), inner.begin(), inner.end());
  Text text = input_array(shape);
  text += output_array(any_type(), shape);
  const Place output = scope_.places.back();
  const auto body = [&] {
    for (std::size_t i = scope_.counters.size() - outer.size();
         is_tiled && i < scope_.counters.size(); ++i)
      inner.push_back(scope_.counters[i].tile);
    const auto part = place([&](const Place& place) { return root_of(place) == output.text; });
    return team_body(inner, part->text);
  };
  --kernels_left_;
  // Several loops share the values.
  allow_values(60);
  return text + marked(parallel_over(outer, output.text, body, is_tiled));
}

Text Writer::team_body(const Extents& extents, const Text& last_target) {
  const bool is_outermost = scope_.parallel_depth == 1;
  scope_.team = extents;
  Text text = marked(scalar_declaration(true));
  for (int count = below(is_outermost ? 4 : 2); count > 0; --count) text += marked(team_array());
  text += phases(is_outermost ? 1 + below(4) : below(2));
  return text + marked(member_loop(last_target).value_or(""));
}

Text Writer::team_array() {
  Place array{fresh("t"), any_type(), scope_.team, true};
  const bool is_for_members = percent(30);
  if (!is_for_members && array.extents.size() == 1 && percent(20))
    array.extents.insert(array.extents.begin() + below(2), word({"2", "3"}));
  // The array of a tile may have room for a whole one.
  Extents room = array.extents;
  std::vector<Text> slices;
  for (Text& extent : room) {
    slices.push_back(".." + extent);
    if (tile_limits_.contains(extent) && percent(70)) extent = tile_limits_[extent];
  }
  Text text = fill("var $0: $1;\n", {array.text, spelling(array.type, room)});
  if (room != array.extents && !is_for_members) array.text += fill("[$0]", {joined(slices)});
  (is_for_members ? scope_.members : scope_.places).push_back(array);
  if (!is_for_members && percent(70)) text += marked(member_loop(array.text).value_or(""));
  return text;
}

Text Writer::phases(int count) {
  Text text;
  while (count > 0 && (text.empty() || !is_spent())) {
    if (const auto next = phase()) {
      text += marked(*next);
      --count;
    }
  }
  return text;
}

std::optional<Text> Writer::phase() {
  const int choice = below(100);
  if (choice < 12) return statement();
  if (choice < 16) return team_array();
  if (choice < 23) return jump();
  if (choice < 28) return call_with_loops();
  if (choice < 33) return array_statement();
  if (choice < 68) return member_loop("");
  if (is_spent() || scope_.depth >= max_phase_depth) return std::nullopt;
  const Body some_phases = [&] { return phases(1 + below(2)); };
  const Body arm = [&] {
    const Nested nested(scope_);
    return some_phases();
  };
  if (choice < 75) return fill("if $0 {\n$1}\n", {condition(), arm()});
  if (choice < 80) return fill("if $0 {\n$1} else {\n$2}\n", {condition(), arm(), arm()});
  if (scope_.runs * typical_count(scope_.team) * 4 > max_runs) return std::nullopt;
  return choice < 94 ? for_loop(some_phases) : while_loop(some_phases);
}

/// An inner loop over the extents of the team. Without a `target` it chooses one.
std::optional<Text> Writer::member_loop(const Text& target) {
  const Extents extents = scope_.team;
  if (target.empty() && percent(12)) return parallel_loop();
  if (scope_.parallel_depth == 0 && kernels_left_ <= 0) return std::nullopt;
  const auto chosen = place([&](const Place& place) {
    return place.is_writable && (place.extents == extents || percent(15));
  });
  return parallel_over(extents, target.empty() && chosen ? chosen->text : target,
                       [&] { return parallel_body(); });
}

std::optional<Text> Writer::call_with_loops() {
  if (helpers_.empty() || scope_.result) return std::nullopt;
  const Helper helper = one_of(helpers_);
  if (helper.kind != Helper::Kind::with_loops) return std::nullopt;
  const auto target = place([&](const Place& place) {
    return place.is_writable && place.extents.size() == 1 && can_afford({place.extents[0], "4"});
  });
  if (!target) return std::nullopt;
  if (scope_.parallel_depth == 0) --kernels_left_;
  const Text result = fresh("v");
  Text text;
  if (target->type == helper.parameters[0]) {
    text = fill("let $0 = $1;\n", {result, call(helper, target->text, 1)});
  } else {
    const Text copy = fresh("a");
    text = fill("var $0 = $1($2);\nlet $3 = $4;\n$2 = $5($0);\n",
                {copy, name(helper.parameters[0]), target->text, result, call(helper, copy, 1),
                 name(target->type)});
  }
  scope_.places.push_back({result, helper.result});
  return text;
}

}  // namespace treadle::generator
