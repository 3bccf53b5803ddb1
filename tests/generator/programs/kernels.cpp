// The statements of `main`: arrays to work on, and the kinds of kernel.
#include "generator/programs/writer.hpp"

namespace treadle::generator {
namespace {

const std::vector<Text> axis_names{"x", "y", "z", "u"};

}  // namespace

Text each_element(const Place& array, const Text& action) {
  std::vector<Text> indices;
  std::vector<Text> ranges;
  for (const Text& extent : array.extents) {
    indices.push_back(axis_names[indices.size()]);
    ranges.push_back(indices.back() + " in 0.." + extent);
  }
  const Text cell = fill("$0[$1]", {array.text, joined(indices)});
  return fill("for $0 {\n$1;\n}\n", {joined(ranges), fill(action, {cell, joined(indices)})});
}

Text Writer::input_array(const Extents& extents) {
  const Place array{fresh("a"), any_type(), extents, true};
  Text position = "x";
  for (std::size_t axis = 1; axis < extents.size(); ++axis)
    position = fill("($0) * 1000 + $1", {position, axis_names[axis]});
  const Text filling = fill("$0<$1>(seed << 32 | $2, $3)",
                            {defined("noise"), name(array.type), number(0, 1 << 30), position});
  // An array that is left as zeros tests the removal of fills.
  Text text = marked(
      fill("var $0: $1;\n$2", {array.text, spelling(array.type, extents),
                               percent(80) ? marked(each_element(array, "$0 = " + filling)) : ""}));
  scope_.places.push_back(array);
  if (percent(25)) {
    scope_.places.push_back({fresh("a"), array.type, extents, true});
    text += marked(fill("var $0 = $1;\n", {scope_.places.back().text, array.text}));
  }
  return text;
}

Text Writer::output_array(Scalar type, const Extents& extents) {
  scope_.places.push_back({fresh("a"), type, extents, true});
  return marked(fill("var $0: $1;\n", {scope_.places.back().text, spelling(type, extents)}));
}

/// A host loop whose kernels pass arrays and scalars on to each other.
Text Writer::rounds() {
  const Nested nested(scope_);
  Text text = "for " + ranges({"3"});
  text += marked(parallel_loop().value_or(""));
  text += marked(exchange().value_or(""));
  text += statements(1);
  if (percent(50)) text += marked(parallel_loop().value_or(""));
  return text + "}\n";
}

/// The same for a total and a pivot, which need never come to the host.
Text Writer::hand_over() {
  const auto array = place([&](const Place& place) {
    return place.is_writable && !place.extents.empty() && place.type != Scalar::boolean;
  });
  if (!array) return "";
  const Text type = name(array->type);
  Text text = output_array(array->type, {"3"});
  const Text history = scope_.places.back().text;
  const Place carried{fresh("v"), array->type, {}, true};
  text += fill("var $0 = $1;\n", {carried.text, literal(carried.type)});
  scope_.places.push_back(carried);

  const Nested nested(scope_);
  Text body = ranges({"3"});
  const Text total = fresh("v");
  body += fill(word({"let $0 = $1(sum(i32($2) % 100));\n", "let $0 = $1(any($2 > $3));\n",
                     "let $0 = $1(reduce(i16($2), 0, |a, b| max(a, b)));\n"}),
               {total, type, array->text, carried.text});
  scope_.places.push_back({total, array->type});
  body += marked(fill(word({"$0 += $1;\n", "$0 = if $1 > $0 { $1 - $0 } else { $2 };\n",
                            "if $1 != 1 {\n$0 = $1 * $2;\n}\n"}),
                      {carried.text, total, value(array->type, 1)}));
  if (percent(50)) body += marked(fill("$0[$1] = $2;\n", {history, index("3", 0), total}));
  if (percent(50)) {
    body += marked(
        fill("if len($0) > 1 {\n$1 -= $2($0[u32($3) % u32(len($0))]);\n}\n",
             {array->extents.size() == 1 ? array->text : history, carried.text, type, total}));
  }
  body += marked(fill("$0 $1= $2 - $3;\n", {array->text, word({"+", "-"}), total, carried.text}));
  kernels_left_ -= 2;
  return text + marked("for " + body + statements(below(2)) + "}\n");
}

/// A light loop that reads across rows, with sides around those of its tiles.
Text Writer::transposing_kernel() {
  Text text;
  Extents shape;
  for (int axis = 0; axis < 2; ++axis) {
    shape.push_back(percent(25) ? word({"16", "17", "64", "70"}) : fresh("side"));
    if (!shape.back().starts_with("side")) continue;
    text += fill("let $0 = [15, 16, 17, 33, 63, 64, 65, 130][seed / $1 % 8];\n",
                 {shape.back(), number(1, 9)});
  }
  Extents across{shape[1], shape[0]};
  const bool has_batch = percent(25);
  if (has_batch) {
    for (Extents* extents : {&shape, &across}) extents->insert(extents->begin(), "2");
  }
  text += input_array(across);
  const Place source = scope_.places.back();
  const Scalar type = percent(50) ? source.type : any_type();
  text += output_array(type, shape);
  const Text output = scope_.places.back().text;
  const Text join = type == Scalar::boolean ? "^" : word({"+", "-"});
  --kernels_left_;

  const Nested nested(scope_);
  if (!has_batch && percent(40)) {
    scope_.runs *= typical_count(shape);
    return text + marked(fill("$0 = $1(transpose($2)) $3 $4;\n",
                              {output, name(type), source.text, join, value(type, 1, shape)}));
  }
  scope_.places.pop_back();
  ++scope_.parallel_depth;
  const bool runs_across = percent(40);
  const Text header = ranges(runs_across ? across : shape);
  const auto counter = [&](std::size_t back) { return scope_.counters.rbegin()[back].name; };
  const Text batch = has_batch ? counter(2) + ", " : "";
  const Text row = counter(runs_across ? 0 : 1);
  const Text column = counter(runs_across ? 1 : 0);
  const Text read = fill(word({"$0", "$0", "$1 - 1 - $0", "max($0 - 1, 0)"}), {row, across.back()});
  return text + marked(fill("parallel $0$1[$2$3, $4] = $5($6[$2$4, $7]) $8 $9;\n}\n",
                            {header, output, batch, row, column, name(type), source.text, read,
                             join, value(type, 1)}));
}

Text Writer::kernel() {
  allow_values(40);
  const int choice = below(100);
  if (choice < 8) return statements(1);
  if (choice < 10) return marked(foreign_call().value_or(""));
  if (choice < 18) return marked(array_statement().value_or(""));
  if (choice < 25) return marked(rounds());
  if (choice < 31) return marked(hand_over());
  if (choice < 37) return marked(found_array().value_or(""));
  if (choice < 43) return complex_kernel();
  if (choice < 49) return transposing_kernel();
  if (choice < 56) return stencil_kernel();
  if (choice < 76) return team_kernel();
  return marked(parallel_loop().value_or(""));
}

}  // namespace treadle::generator
