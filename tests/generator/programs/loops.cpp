// Serial and parallel loops.
#include <algorithm>

#include "generator/programs/writer.hpp"

namespace treadle::generator {

/// The header of a loop, up to its first statement, with a new counter for each extent.
Text Writer::ranges(const Extents& extents) {
  std::vector<Text> texts;
  std::vector<Place> variables;
  Text guards;
  for (const Text& extent : extents) {
    const bool is_narrow = percent(15);
    const Text counter = fresh("j");
    Text pattern =
        is_narrow     ? word({"0..i32($0)", "0..=i32($0) - 1", "i32($0) - 1..=0 by -$1"})
        : percent(65) ? "0..$0"
                      : word({"1..$0", "1..$0 - 1", "0..=$0 - 1", "0..$0 by $1", "1..=$0 - 1 by $1",
                              "$0 - 1..=0 by -1", "$0 - 1..0 by -$1", "$2..$0", "0..min($2, $0)"});
    if (const bool is_tile = tile_limits_.contains(extent);
        !is_narrow && percent(is_tile ? 60 : 5)) {
      pattern = is_tile ? "0.." + tile_limits_[extent] : "-1..$0 + $1";
      guards += fill("if $0 < 0 || $0 >= $1 {\ncontinue;\n}\n", {counter, extent});
    }
    variables.push_back({counter, is_narrow ? Scalar::i32 : Scalar::i64});
    texts.push_back(counter + " in " + fill(pattern, {extent, number(2, 3), small("9", 0)}));
  }
  // Only now, because the ranges of one loop cannot depend on each other.
  for (std::size_t i = 0; i < extents.size(); ++i) {
    scope_.counters.push_back({variables[i].text, extents[i]});
    scope_.places.push_back(variables[i]);
  }
  scope_.runs *= typical_count(extents);
  return joined(texts) + " {\n" + guards;
}

/// The same for a loop whose iterations each take a tile.
Text Writer::tiles(const Extents& extents) {
  std::vector<Text> texts;
  Text sizes;
  for (const Text& extent : extents) {
    const Counter counter{fresh("j"), extent, fresh("size")};
    const Text& limit = tile_limits_[counter.tile] =
        extents.size() > 1 ? word({"3", "4", "8", "16"}) : word({"7", "16", "32", "33", "256"});
    texts.push_back(fill("$0 in 0..$1 by $2", {counter.name, extent, limit}));
    sizes += fill("let $0 = min($1, $2 - $3);\n", {counter.tile, limit, extent, counter.name});
    scope_.counters.push_back(counter);
    scope_.places.push_back({counter.name, Scalar::i64});
    scope_.runs *= std::max(typical_count({extent}) / typical_count({counter.tile}), 1.0);
  }
  return joined(texts) + " {\n" + sizes;
}

Text Writer::for_loop(const Body& body) {
  const Nested nested(scope_);
  const double room = max_runs / scope_.runs / typical_count(scope_.team);
  const auto array = place([&](const Place& place) {
    return !place.extents.empty() && typical_count(place.extents) <= room;
  });
  const Text extent = array && percent(60) ? base_of(one_of(array->extents)) : number(2, 6);
  const Text directive = typical_count({extent}) <= 4 && percent(25) ? "@unroll " : "";
  const Text header = ranges(percent(15) ? Extents{extent, "2"} : Extents{extent});
  scope_.may_break = scope_.may_continue = true;
  return fill("$0for $1$2}\n", {directive, header, body()});
}

/// The counter moves first and is never marked, so the loop ends however its body is shrunk.
Text Writer::while_loop(const Body& body) {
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
  return fill(pattern, {counter, limit, condition(), body()});
}

std::optional<Text> Writer::parallel_loop() {
  const auto target = place([&](const Place& place) {
    return place.is_writable && (!place.extents.empty() || percent(20));
  });
  if (!target || !scope_.may_fork) return std::nullopt;
  Extents extents;
  for (const Text& extent : target->extents) extents.push_back(base_of(extent));
  if (extents.empty()) extents = {base_of(any_extent())};
  if (extents.size() > 1 && percent(20)) std::swap(extents.front(), extents.back());
  while (extents.size() > 1 && percent(35)) extents.pop_back();
  if (!can_afford(extents)) return std::nullopt;
  return parallel_over(extents, target->text, [&] { return parallel_body(); });
}

Text Writer::parallel_body() {
  Text body = marked(scalar_declaration(true));
  const int shape = below(100);
  const bool has_room = !is_spent() && scope_.runs * 8 <= max_runs;
  if (scope_.parallel_depth == 1 && shape < 25 && has_room) {
    // Set-up, a heavy loop of varying length and a finish: the shape that refills lanes.
    body += marked(scalar_declaration(true));
    body += statements(1 + below(2));
    allow_values(40);
    body += marked(while_loop(some_statements(5 + below(5))));
    return body + statements(below(2));
  }
  if (scope_.parallel_depth < 3 && shape >= (scope_.parallel_depth == 1 ? 80 : 88) && has_room)
    return body + team_body(team_extents());
  return body + statements(below(scope_.parallel_depth == 1 ? 6 : 3));
}

Text Writer::schedule_directive() {
  if (percent(80)) return "";
  if (percent(50)) return word({"@serial\n", "@lanes\n"});
  if (scope_.parallel_depth > 1 && percent(80)) return "";
  return fill("@team($0)\n", {word({"1", "2", "16", "32", "32", "64", "128", "256", "1024"})});
}

Text Writer::parallel_over(const Extents& extents, const Text& target, const Body& body,
                           bool is_tiled) {
  if (scope_.parallel_depth == 0) --kernels_left_;
  Sharing sharing;
  while (percent(is_spent() ? 15 : 35)) declare_shared(sharing);

  const Nested nested(scope_);
  if (++scope_.parallel_depth == 1) scope_.first_local = scope_.places.size();
  // The ranges may read the shared variables, but a pair is no number until after the loop.
  for (Place& place : scope_.places) {
    const auto use = sharing.accumulators.find(place.text);
    if (use != sharing.accumulators.end() && use->second == "compose")
      place.accumulator = "compose";
  }
  Text text = is_tiled ? tiles(extents) : ranges(extents);
  const std::vector<Counter> counters(scope_.counters.end() - std::ssize(extents),
                                      scope_.counters.end());
  share_out(target, counters, sharing);
  scope_.team.clear();
  scope_.members.clear();
  scope_.may_break = false;
  scope_.may_continue = true;
  text += prefix_sums(sharing.prefixes);
  text += body();
  text += write_outputs(sharing, counters);
  text = fill("$0$1parallel $2}\n", {sharing.directives, marked(schedule_directive()), text});
  return sharing.before + marked(text) + sharing.after;
}

}  // namespace treadle::generator
