// The outline of a program: its helpers, its inputs, and the printing of its results.
#include "generator/programs/writer.hpp"

namespace treadle::generator {
namespace {

/// A mixture of small numbers, wide ones, and those at the edges of each type.
const Text noise_function = R"(fn noise<T>(seed: u64, position: i64) -> T {
var bits = (seed + u64(position)) * 0x9E37_79B9_7F4A_7C15;
bits = (bits ^ (bits >> 31)) * 0xBF58_476D_1CE4_E5B9;
let word = i64(bits ^ (bits >> 29));
if bits >> 59 == 0 {
return T([inf, -inf, nan, -0.0, 1e-40, 1e-310, 3e9, -3e38][word & 7]);
}
if bits >> 62 == 1 {
return T(word >> (word & 63));
}
return if bits >> 62 == 2 { T(word % 5) } else { T(f64(word % 100000) / 700) };
}
)";

const std::vector<Text> axis_names{"x", "y", "z", "u"};

/// Loops on the host over every element of `array`; in `action`, $0 is the element and $1 its
/// indices.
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

Text printed(const Place& place) {
  if (place.extents.empty()) return fill("print(\"$0 = {}\", $0);\n", {place.text});
  return each_element(place, "print(\"" + place.text + "{} = {}\", [$1], $0)");
}

}  // namespace

Sample generate(std::uint64_t seed) { return Writer(seed).sample(); }

std::string Sample::source() const {
  const Input& input = inputs.front();
  return finished(
      fill(draft, {std::to_string(input.seed), std::to_string(input.n), std::to_string(input.m)}));
}

Text Writer::helper() {
  Helper made{fresh("helper"), static_cast<Helper::Kind>(below(5)), any_type()};
  const bool has_loops = made.kind == Helper::Kind::with_loops;
  scope_ = {.result = made.result, .may_fork = has_loops, .depth = 2, .runs = max_runs / 64};
  kernels_left_ = has_loops ? 2 : 0;
  std::vector<Text> parameters;
  for (int count = 2 + below(2); count > 0; --count) {
    const Helper::Kind kind = parameters.empty() ? made.kind : Helper::Kind::plain;
    Place parameter{fresh("p"),
                    any_type(),
                    {},
                    kind == Helper::Kind::with_inout || kind == Helper::Kind::with_loops};
    made.parameters.push_back(parameter.type);
    if (kind == Helper::Kind::with_struct) {
      parameters.push_back(fill("inout $0: Record", {parameter.text}));
      declare_struct(parameter.text);
      continue;
    }
    if (kind == Helper::Kind::with_array || kind == Helper::Kind::with_loops)
      parameter.extents = {"length"};
    parameters.push_back(fill("$0$1: $2", {parameter.is_writable ? "inout " : "", parameter.text,
                                           spelling(parameter.type, parameter.extents)}));
    scope_.places.push_back(parameter);
  }
  Text body = marked(scalar_declaration(true));
  if (made.kind == Helper::Kind::with_array) body += marked(for_loop(some_statements(2)));
  if (has_loops) {
    scope_.team = {"length"};
    body += phases(below(2));
    body += marked(member_loop(scope_.places[0].text).value_or(""));
  }
  body += statements(has_loops ? 0 : 1 + below(4));
  Text text =
      fill("fn $0($1) -> $2 {\n$3return $4;\n}\n",
           {made.name, joined(parameters), name(made.result), body, digest(made.result, 0)});
  helpers_.push_back(std::move(made));
  return text;
}

Text Writer::input_array(const Extents& extents) {
  const Place array{fresh("a"), any_type(), extents, true};
  Text position = "x";
  for (std::size_t axis = 1; axis < extents.size(); ++axis)
    position = fill("($0) * 1000 + $1", {position, axis_names[axis]});
  const Text filling =
      fill("noise<$0>(seed << 32 | $1, $2)", {name(array.type), number(0, 1 << 30), position});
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

Text Writer::main_function() {
  scope_ = {.places = {{"n", Scalar::i64}, {"m", Scalar::i64}}};
  kernels_left_ = 4;
  Text body = "let w = 1 + i64(seed % 12);\n";
  for (int count = 0; count < 3; ++count) {
    const Place variable{fresh("v"), any_type(), {}, true};
    body += marked(fill("var $0 = noise<$1>(seed, $2);\n",
                        {variable.text, name(variable.type), number(0, 999)}));
    scope_.places.push_back(variable);
  }
  for (int count = 0; count < 6; ++count) {
    Extents extents{count < 2 ? "n" : any_extent()};
    while (count > 0 && extents.size() < 3 && percent(40)) {
      extents.insert(extents.begin() + below(extents.size() + 1), word({"m", "m", "w", "3"}));
    }
    body += input_array(extents);
  }
  for (int attempt = 0; attempt < 8 && kernels_left_ > 0; ++attempt) {
    const int choice = below(100);
    if (choice < 15) {
      body += statements(1);
    } else if (choice < 27) {
      body += marked(array_statement().value_or(""));
    } else if (choice < 40) {
      body += marked(rounds());
    } else if (choice < 65) {
      body += team_kernel();
    } else if (choice < 73) {
      body += stencil_kernel();
    } else {
      body += marked(parallel_loop().value_or(""));
    }
  }
  // A variable that is not printed tests the removal of dead code.
  for (const Place& place : scope_.places) {
    if (place.is_writable && percent(92)) body += marked(printed(place));
  }
  return "pub fn main(seed: u64 = $0, n: i64 = $1, m: i64 = $2) {\n" + body + "}\n";
}

Sample Writer::sample() {
  while (favourites_.size() < 3) favourites_.push_back(any_type());
  favourites_.push_back(one_of<Scalar>({Scalar::i32, Scalar::i64, Scalar::f32}));
  may_fail_ = percent(12);
  fields_ = {{"first", any_type()}, {"second", any_type()}, {"triple", any_type(), {"3"}}};
  std::vector<Text> fields;
  for (const Place& field : fields_)
    fields.push_back(field.text + ": " + spelling(field.type, field.extents));

  Sample sample{marked(noise_function) + marked(fill("struct Record { $0 }\n", {joined(fields)}))};
  for (int count = below(4); count > 0; --count) sample.draft += marked(helper());
  sample.draft += main_function();

  const auto input = [&](const std::vector<int>& lengths, const std::vector<int>& widths) {
    sample.inputs.push_back({random_() % 1000, one_of(lengths), one_of(widths)});
  };
  input({3, 4, 5, 7, 8, 9}, {1, 2, 3, 4, 5});
  input({15, 16, 17, 31, 32, 33}, {7, 8, 9, 15, 16, 17, 31, 33});
  input({0, 1, 2}, {0, 1, 33, 40});
  input({63, 64, 65, 100}, {0, 1, 3, 6});
  input({255, 257, 300, 1025, 1500}, {1, 2, 3});
  // Prefix sums are cut into blocks of a few thousand.
  if (has_prefix_) input({4097, 8200}, {1});
  return sample;
}

}  // namespace treadle::generator
