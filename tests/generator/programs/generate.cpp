// The outline of a program: its constants, its helpers, and the printing of its results.
#include "generator/programs/writer.hpp"

namespace treadle::generator {
namespace {

Text printed(const Place& place) {
  if (place.extents.empty()) return fill("print(\"$0 = {}\", $0);\n", {place.text});
  return each_element(place, "print(\"" + place.text + "{} = {}\", [$1], $0)");
}

}  // namespace

Sample generate(std::uint64_t seed, int size) {
  Sample sample = Writer(seed, size).sample();
  sample.choices = seed % 2 * seed;
  return sample;
}

std::string Sample::source() const {
  const Input& input = inputs.front();
  return finished(
      fill(draft, {std::to_string(input.seed), std::to_string(input.n), std::to_string(input.m)}));
}

Text Writer::constants() {
  Text text;
  for (int count = below(3); count > 0; --count) {
    allow_values(8);
    const Place constant{fresh("K"), any_type()};
    text += marked(
        fill("const $0: $1 = $2;\n", {constant.text, name(constant.type), value(constant.type)}));
    scope_.places.push_back(constant);
  }
  if (percent(15)) {
    text += marked(fill("tune CHOICE in [9, 5, 2] where CHOICE < $0;\n", {number(3, 10)}));
    scope_.places.push_back({"i64(CHOICE)", Scalar::i64});
  }
  constants_ = scope_.places;
  return text;
}

Text Writer::helper() {
  allow_values(15);
  Helper made{fresh("helper"), static_cast<Helper::Kind>(below(5)), any_type()};
  const bool has_loops = made.kind == Helper::Kind::with_loops;
  scope_ = {.places = constants_,
            .result = made.result,
            .may_fork = has_loops,
            .depth = 2,
            .runs = max_runs / 64};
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
    const Text target = scope_.places[constants_.size()].text;  // the loop adds places
    body += marked(member_loop(target).value_or(""));
  }
  body += statements(has_loops ? 0 : 1 + below(4));
  Text text =
      fill("fn $0($1) -> $2 {\n$3return $4;\n}\n",
           {made.name, joined(parameters), name(made.result), body, digest(made.result, 0)});
  helpers_.push_back(std::move(made));
  return text;
}

Text Writer::main_function() {
  scope_ = {.places = constants_};
  scope_.places.insert(scope_.places.end(), {{"n", Scalar::i64}, {"m", Scalar::i64}});
  kernels_left_ = 1 + size_;
  Text body = "let w = 1 + i64(seed % 12);\n";
  for (int count = 0; count < 1 + size_; ++count) {
    const Place variable{fresh("v"), any_type(), {}, true};
    body += marked(fill("var $0 = $1<$2>(seed, $3);\n",
                        {variable.text, defined("noise"), name(variable.type), number(0, 999)}));
    scope_.places.push_back(variable);
  }
  for (int count = 0; count < 1 + 2 * size_; ++count) {
    Extents extents{count < 2 ? "n" : any_extent()};
    while (count > 0 && extents.size() < 3 && percent(40)) {
      extents.insert(extents.begin() + below(extents.size() + 1), word({"m", "m", "w", "3"}));
    }
    body += input_array(extents);
  }
  for (int attempt = 0; attempt < 4 * size_ && kernels_left_ > 0; ++attempt) body += kernel();
  // A variable that is not printed tests the removal of dead code.
  for (const Place& place : scope_.places) {
    if (place.is_writable && percent(92)) body += marked(printed(place));
  }
  return "pub fn main(seed: u64 = $0, n: i64 = $1, m: i64 = $2) {\n" + body + "}\n";
}

Sample Writer::sample() {
  while (favourites_.size() < 3) favourites_.push_back(any_type());
  favourites_.push_back(one_of<Scalar>({Scalar::i32, Scalar::i64, Scalar::f32}));
  Sample sample{constants()};
  may_fail_ = percent(12);
  fields_ = {{"first", any_type()}, {"second", any_type()}, {"triple", any_type(), {"3"}}};
  std::vector<Text> fields;
  for (const Place& field : fields_)
    fields.push_back(field.text + ": " + spelling(field.type, field.extents));

  sample.draft += marked(fill("struct Record { $0 }\n", {joined(fields)}));
  for (int count = below(2 + size_); count > 0; --count) sample.draft += marked(helper());
  sample.draft += main_function();
  for (const Text& function : library_) sample.draft += marked(definition_of(function));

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
