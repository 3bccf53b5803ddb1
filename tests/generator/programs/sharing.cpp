// The sharing out of variables that keeps a `parallel` free of races, and its results free of
// order.
#include <utility>

#include "base/bits.hpp"
#include "generator/programs/writer.hpp"

namespace treadle::generator {
namespace {

/// The uses of atomics whose old values matter. $0 is the element, $1 a value, $2 a variable that
/// sums what is the same in any order, and $3 a new name.
const std::map<Text, Text> atomic_uses{
    {"ticket", "$2 += atomic_add($0, 1);\n"},
    {"claim", "if atomic_cas($0, 0, 5) == 0 {\n$2 += 1;\n}\n"},
    {"exchange", "$2 += atomic_exchange($0, $1);\n"},
    {"retry",
     "let $3 = $1;\nwhile true {\nlet seen = atomic_load($0);\n"
     "if atomic_cas($0, seen, seen ^ $3) == seen {\nbreak;\n}\n}\n"}};

/// Sums of small whole numbers are exact in any order.
Text exact_addend(Scalar type, const Text& addend) {
  return is_float(type) ? fill("$0(i8($1) % 8)", {name(type), addend}) : addend;
}

}  // namespace

/// Declares a variable for a use that needs it to start as zero, or that needs a companion.
void Writer::declare_shared(Sharing& sharing) {
  if (percent(10)) {
    const Place pair{fresh("s"), integer_type(), {}, true};
    sharing.before += fill("var $0: ($1, $1) = (1, 0);\n", {pair.text, name(pair.type)});
    sharing.after += fill("var $0 = $0.0 + $0.1;\n", {pair.text});
    sharing.accumulators[pair.text] = defined("compose");
    return scope_.places.push_back(pair);
  }
  const Text use = word({"+", "+", "+", "prefix", "append", "append", "atomic_add",
                         percent(50) ? "ticket" : "claim", percent(50) ? "exchange" : "retry"});
  const bool is_atomic = atomic_uses.contains(use);
  Place place{fresh("s"), any_type(), {}, true};
  if (use != "append") {
    place.type = is_atomic ? one_of<Scalar>({Scalar::i32, Scalar::u32, Scalar::i64, Scalar::u64})
                           : one_of<Scalar>({Scalar::f32, Scalar::f32, Scalar::f64, Scalar::i32});
  }
  if (use == "append" || (use != "exchange" && percent(30))) {
    place.extents = {scope_.parallel_depth == 0 && !scope_.result && use == "append" ? "n"
                     : scope_.runs * 37 < max_runs ? word({"3", "16", "37"})
                                                   : "3"};
  }
  sharing.before += fill("var $0: $1;\n", {place.text, spelling(place.type, place.extents)});
  if (use == "append") {
    sharing.before += fill("var $0_count: $1;\n", {place.text, word({"i32", "i64"})});
  } else if (is_atomic) {
    sharing.before += fill("var $0_sum: $1;\n", {place.text, name(place.type)});
    sharing.after +=
        fill(place.extents.empty() ? "$0 += $0_sum;\n" : "$0[0] += $0_sum;\n", {place.text});
  }
  sharing.accumulators[place.text] = use;
  scope_.places.push_back(place);
}

/// The part of `whole` that a different subscript for each counter gives to one iteration.
std::optional<Place> Writer::owned_part(const Place& whole, const std::vector<Counter>& counters) {
  std::vector<Text> subscripts(whole.extents.size(), "..");
  Extents extents = whole.extents;
  for (const Counter& counter : counters) {
    std::size_t axis = 0;
    while (axis < subscripts.size() &&
           (subscripts[axis] != ".." || base_of(whole.extents[axis]) != counter.extent)) {
      ++axis;
    }
    if (axis == subscripts.size()) return std::nullopt;
    const Text& extent = whole.extents[axis];
    const Text pattern = !counter.tile.empty()   ? "$0..$0 + $2"
                         : extent == "n + 2"     ? word({"$0", "$0 + 1", "$0 + 2"})
                         : extent == "2 * n + 1" ? word({"2 * $0", "2 * $0 + 1", "$0 + n"})
                                                 : word({"$0", "$0", "$0", "$1 - 1 - $0"});
    subscripts[axis] = fill(pattern, {counter.name, extent, counter.tile});
    extents[axis] = counter.tile;
  }
  std::erase(extents, "");
  return Place{fill("$0[$1]", {whole.text, joined(subscripts)}), whole.type, extents, true};
}

/// The same through a permutation, which the prover cannot see into.
std::optional<Place> Writer::promised_part(const Place& whole, const Counter& counter,
                                           Sharing& sharing) {
  if (whole.extents.empty() || whole.extents[0] != counter.extent || !counter.tile.empty() ||
      whole.is_complex_part())
    return std::nullopt;
  const Text order = fresh("order");
  sharing.before +=
      fill("var $0: [$1]i32;\nfor x in 0..$1 {\n$0[x] = i32(($1 - x + $2) % $1);\n}\n",
           {order, counter.extent, number(0, 40)});
  sharing.directives += fill("@disjoint($0)\n", {root_of(whole)});
  return Place{fill("$0[$1[$2]]", {whole.text, order, counter.name}),
               whole.type,
               {whole.extents.begin() + 1, whole.extents.end()},
               true};
}

Text Writer::any_accumulator(const Place& place) {
  const Scalar type = place.type;
  // The bins of a function are whole axes, and a tile is not.
  if (place.text.find("+ size") == Text::npos && percent(12)) return joining_function(type);
  if (is_float(type)) return word({"min", "max"});
  if (!is_integer(type)) return word({"&", "|", "^"});
  if (percent(20)) return "prefix";
  if (width_of(type) >= 32 && percent(20))
    return "atomic_" + word({"add", "add", "min", "max", "and", "or", "xor"});
  return word({"+", "+", "+", "+", "min", "max", "*", "&", "|", "^"});
}

/// Makes each writable place owned, accumulated or read-only.
void Writer::share_out(const Text& target, const std::vector<Counter>& counters, Sharing& sharing) {
  std::vector<Place> added;
  for (Place& place : scope_.places) {
    const bool is_target = place.text == target;
    if (sharing.accumulators.contains(place.text)) {
      place.accumulator = sharing.accumulators[place.text];
    } else if (place.is_writable && (is_target || percent(is_spent() ? 15 : 30))) {
      auto part = counters.size() == 1 && percent(8) ? promised_part(place, counters[0], sharing)
                                                     : std::nullopt;
      if (!part && (is_target || percent(70))) part = owned_part(place, counters);
      if (part) {
        place = std::move(*part);
        sharing.outputs.push_back(place);
        continue;
      }
      // The two parts share their memory, and an accumulation allows no other use of it.
      if (place.is_complex_part()) {
        place.is_writable = false;
        continue;
      }
      if (place.text == root_of(place) && place.extents.empty() && percent(15)) {
        sharing.singles.push_back(std::exchange(place, {"i64(1)", Scalar::i64}));
        continue;
      }
      place.accumulator = any_accumulator(place);
    } else if (place.is_readable() && !counters[0].tile.empty()) {
      if (auto tile = owned_part(place, counters)) added.emplace_back(*tile).is_writable = false;
    }
    place.is_writable = false;
    if (place.is_readable() || !percent(85)) continue;
    (place.accumulator == "prefix" ? sharing.prefixes : sharing.outputs).push_back(place);
  }
  Extents extents;
  std::vector<Text> subscripts;
  for (const Counter& counter : counters) {
    extents.push_back(counter.extent);
    subscripts.push_back(counter.name);
  }
  for (const Place& array : extents == scope_.team ? scope_.members : std::vector<Place>()) {
    added.push_back({fill("$0[$1]", {array.text, joined(subscripts)}), array.type, {}, true});
    if (percent(60)) sharing.outputs.push_back(added.back());
  }
  scope_.places.insert(scope_.places.end(), added.begin(), added.end());
  scope_.structs.clear();
}

Text Writer::accumulation(const Place& target, const Text& addend) {
  const Text& use = target.accumulator;
  if (use == "prefix") return prefix_sums({target});
  if (use == "append") {
    has_prefix_ = true;
    return fill(
        "if $0 {\nlet slot = prefix_add($1_count, 1);\nif slot < $2 {\n$1[slot] = $3;\n}\n}\n",
        {condition(), target.text, target.extents[0], addend});
  }
  if (use == "compose")
    return fill("$0 = compose($0, ($1 | 1, $2));\n", {target.text, value(target.type, 0), addend});
  if (use == "min" || use == "max" || library_.contains(use)) {
    Text bindings;
    std::vector<Text> indices;
    for (const Text& extent : target.extents) {
      indices.push_back(fresh("k"));
      bindings += fill("let $0 = $1;\n", {indices.back(), index(extent, 1)});
    }
    const Text cell =
        indices.empty() ? target.text : fill("$0[$1]", {target.text, joined(indices)});
    return bindings + fill("$0 = $1($0, $2);\n", {cell, use, addend});
  }
  const Text cell = element(target, 1);
  const Text exact = exact_addend(target.type, addend);
  if (atomic_uses.contains(use))
    return fill(atomic_uses.at(use), {cell, addend, target.text + "_sum", fresh("k")});
  if (use.starts_with("atomic")) return fill("let _ = $0($1, $2);\n", {use, cell, exact});
  // An even factor would soon leave nothing of a product to compare.
  return fill(use == "*" ? "$0 *= $2 | 1;\n" : "$0 $1= $2;\n",
              {cell, use == "+" && percent(25) ? "-" : use, exact});
}

/// The results come into scope together, so that no addend here depends on one.
Text Writer::prefix_sums(const std::vector<Place>& targets) {
  Text text;
  std::vector<Place> results;
  for (const Place& target : targets) {
    if (!can_index(target)) continue;
    has_prefix_ = true;
    results.push_back({fresh("v"), target.type});
    const Text pattern = word({"let $0 = $2;\n", "let $0 = $2;\n", "let $0 = $2 - $2;\n",
                               "var $0: $1;\nif $3 {\n$0 = $2;\n}\n",
                               "var $0: $1;\nfor round in 0..$4 {\n$0 += $2;\n}\n"});
    const Text sum = fill("prefix_add($0, $1)",
                          {element(target, 1), exact_addend(target.type, value(target.type, 1))});
    text += marked(
        fill(pattern, {results.back().text, name(target.type), sum, condition(), small("4")}));
  }
  scope_.places.insert(scope_.places.end(), results.begin(), results.end());
  return text;
}

Text Writer::write_outputs(const Sharing& sharing, const std::vector<Counter>& counters) {
  Text text;
  for (const Place& output : sharing.outputs) {
    if (!can_index(output)) continue;
    const Text result = digest(output.type, scope_.first_local);
    text += marked(output.is_writable
                       ? fill("$0 $1= $2;\n",
                              {element(output, 1),
                               output.type != Scalar::boolean && percent(50) ? "+" : "", result})
                       : accumulation(output, result));
  }
  for (const Place& single : sharing.singles) {
    Text is_chosen;
    for (const Counter& counter : counters) {
      is_chosen += fill(word({"$0$1 == 0", "$0$1 == 2", "$0$1 == $2 - 1"}),
                        {is_chosen.empty() ? "" : " && ", counter.name, counter.extent});
    }
    text += marked(fill("if $0 {\n$1 = $2;\n}\n",
                        {is_chosen, single.text, digest(single.type, scope_.first_local)}));
  }
  return text;
}

}  // namespace treadle::generator
