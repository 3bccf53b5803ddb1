// Declarations, assignments, branches and jumps.
#include "generator/programs/writer.hpp"

namespace treadle::generator {
namespace {

constexpr int max_depth = 5;

}  // namespace

Text Writer::statements(int count) {
  Text text;
  while (count > 0 && (text.empty() || !is_spent())) {
    if (const auto next = statement()) {
      text += marked(*next);
      --count;
    }
  }
  return text;
}

Text Writer::block(int count) {
  const Nested nested(scope_);
  return statements(count);
}

std::optional<Text> Writer::statement() {
  const int choice = below(100);
  if (choice < 14) return scalar_declaration(percent(60));
  if (choice < 18) return array_declaration();
  if (choice < 20) return struct_declaration();
  if (choice < 26) return array_statement();
  if (choice < 29) return exchange();
  if (choice < 35) return effectful_call();
  if (choice < 44) return jump();
  if (choice < 45) return message();
  if (choice < 48) return neighbourhood();
  if (choice < 49) return call_with_loops();
  if (choice < 51) return complex_statement();
  if (choice < 52) return named_lambda();
  if (choice < 72) {
    const auto target = place([&](const Place& place) {
      return (place.is_writable || !place.is_readable()) && can_index(place);
    });
    if (!target) return std::nullopt;
    if (target->is_writable) return assignment(element(*target, 1), target->type);
    return accumulation(*target, value(target->type));
  }
  // Compound statements thin out with depth, which bounds the size of the program.
  if (is_spent() || below(max_depth) < scope_.depth - 1) return std::nullopt;
  if (choice < 78) {
    const Text directive = percent(90) ? "" : may_fail_ ? "@exact " : "@unchecked ";
    return fill("$0if $1 {\n$2}\n", {directive, condition(), block(1 + below(3))});
  }
  if (choice < 83) {
    return fill("if $0 {\n$1} else {\n$2}\n",
                {condition(), block(1 + below(2)), block(1 + below(2))});
  }
  if (scope_.runs * 8 > max_runs) return std::nullopt;
  if (choice < 89) return for_loop(some_statements(1 + below(3)));
  if (choice < 94) return while_loop(some_statements(1 + below(3)));
  return parallel_loop();
}

Text Writer::scalar_declaration(bool is_writable) {
  const Place variable{fresh("v"), any_type(), {}, is_writable};
  Text text =
      fill("$0 $1 = $2;\n", {is_writable ? "var" : "let", variable.text, value(variable.type)});
  scope_.places.push_back(variable);
  return text;
}

Text Writer::array_declaration() {
  Place array{fresh("a"), any_type(), {word({"3", "3", "4", "16", "37"})}, true};
  Text text;
  if (!scope_.result && percent(30)) array.extents = {word({"w", "m", "n"})};
  if (percent(15)) array.extents.emplace_back("3");
  if (percent(8)) {
    array.extents = {fresh("size")};
    text = fill("let $0 = 1 + $1;\n", {array.extents[0], small("8")});
  }
  if (!can_afford(array.extents)) array.extents = {"3"};
  if (const auto start = percent(50) ? array_leaf(array.type, array.extents) : std::nullopt) {
    if (typical_count(array.extents) > 4 && scope_.parallel_depth == 0) --kernels_left_;
    array.is_writable = percent(70);
    text += fill("$0 $1 = $2;\n", {array.is_writable ? "var" : "let", array.text, *start});
  } else {
    text += fill("var $0: $1;\n", {array.text, spelling(array.type, array.extents)});
  }
  scope_.places.push_back(array);
  return text;
}

Text Writer::struct_declaration() {
  std::vector<Text> parts;
  for (const Place& field : fields_) {
    const Text first = value(field.type, 1);
    parts.push_back(field.extents.empty()
                        ? fill("$0: $1", {field.text, first})
                        : fill("$0: [$1, $2, $3]",
                               {field.text, first, value(field.type, 0), literal(field.type)}));
  }
  Text start = fill("Record { $0 }", {joined(parts)});
  if (!scope_.structs.empty() && percent(60)) {
    start = fill("if $0 { $1 } else { $2 }", {condition(), one_of(scope_.structs), start});
  }
  const Text variable = fresh("r");
  declare_struct(variable);
  return fill("var $0 = $1;\n", {variable, start});
}

void Writer::declare_struct(const Text& variable) {
  scope_.structs.push_back(variable);
  for (const Place& field : fields_) {
    scope_.places.push_back({variable + "." + field.text, field.type, field.extents, true});
  }
}

Text Writer::assignment(const Text& target, Scalar type, const Extents& extents) {
  const Text symbol = percent(50)        ? ""
                      : is_float(type)   ? word({"+", "-", "*", "/"})
                      : is_integer(type) ? word({"+", "+", "-", "*", "^", "|", "<<", ">>"})
                                         : word({"^", "&", "|"});
  return fill("$0 $1= $2;\n", {target, symbol, value(type, 2, extents)});
}

std::optional<Text> Writer::effectful_call() {
  if (helpers_.empty() || scope_.runs > max_runs / 4) return std::nullopt;
  const Helper helper = one_of(helpers_);
  std::optional<Text> first;
  if (helper.kind == Helper::Kind::with_struct && !scope_.structs.empty()) {
    first = one_of(scope_.structs);
  } else if (helper.kind == Helper::Kind::with_inout) {
    const auto target = place([&](const Place& place) {
      return place.is_writable && place.type == helper.parameters[0] && can_index(place);
    });
    if (target) first = element(*target, 0);
  }
  if (!first) return std::nullopt;
  const Text variable = fresh("v");
  Text text = fill("let $0 = $1;\n", {variable, call(helper, *first, 1)});
  scope_.places.push_back({variable, helper.result});
  return text;
}

std::optional<Text> Writer::jump() {
  std::vector<Text> jumps;
  if (scope_.may_break) jumps.insert(jumps.end(), 2, "break");
  if (scope_.may_continue && (scope_.may_break || percent(25))) jumps.emplace_back("continue");
  if (scope_.result && scope_.parallel_depth == 0)
    jumps.push_back("return " + value(*scope_.result, 1));
  if (jumps.empty()) return std::nullopt;
  return fill("if $0 && $1 {\n$2$3;\n}\n",
              {condition(), condition(), block(below(2)), one_of(jumps)});
}

std::optional<Text> Writer::message() {
  if (may_fail_ && percent(50)) {
    return fill("assert($0 || $1 != 0, \"{}\", $2);\n",
                {condition(), small("64"), value(any_type(), 0)});
  }
  if (scope_.result || scope_.runs > 500) return std::nullopt;
  return fill("if $0 == 1 {\nprint(\"inside {}\", $1);\n}\n", {small("16"), value(any_type(), 1)});
}

Text Writer::digest(Scalar type, std::size_t first) {
  Text text = value(type, is_spent() ? 0 : 1);
  const int count = static_cast<int>(scope_.places.size() - first);
  for (std::size_t i = first; i < scope_.places.size(); ++i) {
    const Place part = scope_.places[i];
    if (!part.is_readable() || !can_index(part) || below(count) >= 2 + size_) continue;
    text = marked(fill("($0 $1 $2($3))",
                       {text, type == Scalar::boolean ? "^" : "+", name(type), element(part, 0)}),
                  type == Scalar::boolean ? "true" : name(type) + "(1)");
  }
  return text;
}

}  // namespace treadle::generator
