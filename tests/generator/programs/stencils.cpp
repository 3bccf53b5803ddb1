// Reads of an element's neighbours, with each way of treating the border.
#include <algorithm>

#include "generator/programs/writer.hpp"

namespace treadle::generator {

Text Writer::stencil_kernel() {
  const Extents shape =
      one_of<Extents>({{"n"}, {"m", "n"}, {"n", "m"}, {"w", "37"}, {"3", "m", "w"}});
  Text text = input_array(shape);
  text += output_array(scope_.places.back().type, shape);
  const Place output = scope_.places.back();
  return text + marked(parallel_over(shape, output.text, [&] {
           Text body;
           for (int count = 1 + below(3); count > 0; --count)
             body += marked(neighbourhood().value_or(""));
           return body + statements(below(2));
         }));
}

std::optional<Text> Writer::neighbourhood() {
  const auto counter_for = [&](const Text& extent) {
    return std::find_if(scope_.counters.rbegin(), scope_.counters.rend(),
                        [&](const Counter& counter) { return counter.extent == extent; });
  };
  const auto source = place([&](const Place& place) {
    return place.is_readable() && !place.extents.empty() &&
           std::all_of(place.extents.begin(), place.extents.end(), [&](const Text& extent) {
             return counter_for(extent) != scope_.counters.rend();
           });
  });
  if (!source) return std::nullopt;
  const bool is_guarded = percent(45);
  const bool has_loop = scope_.runs * 9 <= max_runs && percent(50);
  const Place total{fresh("v"), source->type, {}, true};
  Text text;
  std::vector<Text> offsets;
  for (int tap = has_loop ? 1 : 2 + below(3); tap > 0; --tap) {
    std::vector<Text> subscripts;
    Text is_inside;
    for (const Text& extent : source->extents) {
      Text offset = number(-2, 2);
      if (has_loop && offsets.size() < 2) {
        offset = fresh("d");
        const Text radius = percent(70) ? number(1, 2) : "(" + small("3", -1) + ")";
        offsets.push_back(fill("$0 in -$1..=$2", {offset, radius, number(0, 2)}));
      }
      const Text at = fill("$0 + $1", {counter_for(extent)->name, offset});
      const Text pattern =
          is_guarded
              ? "$0"
              : word({"clamp($0, 0, $1 - 1)", "clamp($0, 0, $1 - 1)", "min(max($0, 0), $1 - 1)",
                      "max(min($0, $1 - 1), 0)", "($0 + 2 * $1) % $1", "min(abs($0), $1 - 1)"});
      subscripts.push_back(fill(pattern, {at, extent}));
      is_inside += fill(word({"$0$1 >= 0 && $1 < $2", "$00 <= $1 && $1 <= $2 - 1"}),
                        {is_inside.empty() ? "" : " && ", at, extent});
    }
    const Text pattern = !is_guarded   ? "$0 $1= $2;\n"
                         : percent(50) ? "if $3 {\n$0 $1= $2;\n}\n"
                                       : "$0 $1= if $3 { $2 } else { $4 };\n";
    text +=
        marked(fill(pattern, {total.text, total.type == Scalar::boolean ? "^" : word({"+", "-"}),
                              fill("$0[$1]", {source->text, joined(subscripts)}), is_inside,
                              literal(total.type)}));
  }
  if (has_loop) text = fill("for $0 {\n$1}\n", {joined(offsets), text});
  scope_.places.push_back(total);
  return fill("var $0: $1;\n$2", {total.text, name(total.type), text});
}

}  // namespace treadle::generator
