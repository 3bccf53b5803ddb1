// Lambdas, associative functions, results of run-time length, and the functions that take them.
#include "generator/programs/writer.hpp"

namespace treadle::generator {

const Text& definition_of(const Text& function) {
  static const std::map<Text, Text> library{
      // A mixture of small numbers, wide ones, and those at the edges of each type.
      {"noise", R"(fn noise<T>(seed: u64, position: i64) -> T {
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
)"},
      {"repeated", R"(fn repeated<T>(start: T, const count: i64, step: fn(T) -> T) -> T {
var state = start;
for round in 0..count {
state = step(state);
}
return state;
}
)"},
      {"applied", "fn applied<T, U>(x: T, f: fn(T) -> U) -> U {\nreturn f(x);\n}\n"},
      {"filter", R"(fn filter<T>(x: [count]T, keep: fn(T) -> bool) -> [_]T {
var kept: [count]T;
var total = 0;
parallel i in 0..count {
if keep(x[i]) {
kept[prefix_add(total, 1)] = x[i];
}
}
return kept[..total];
}
)"},
      {"tail", R"(fn tail<T>(x: [count]T, starts: fn(T) -> bool) -> [_]T {
for i in 0..count {
if starts(x[i]) {
return x[i..];
}
}
return [];
}
)"},
      {"latest",
       "@associative\nfn latest<T>(a: T, b: T) -> T {\nreturn select(b == T(0), a, b);\n}\n"},
      {"mingle",
       "@associative\n@commutative\nfn mingle<T>(a: T, b: T) -> T {\nreturn a + b + 2 * a * "
       "b;\n}\n"},
      {"compose", R"(@associative
fn compose<T>(a: (T, T), b: (T, T)) -> (T, T) {
return (a.0 * b.0, a.1 * b.0 + b.1);
}
)"},
      {"ldexp", "extern \"libm.so.6\" fn ldexp(x: f64, exponent: i32) -> f64;\n"}};
  return library.at(function);
}

Text Writer::defined(const Text& function) { return *library_.insert(function).first; }

Text Writer::lambda(Scalar parameter, Scalar result, int depth) {
  const Nested nested(scope_);
  const Place variable{fresh("p"), parameter};
  scope_.places.push_back(variable);
  // Its calls are many, and may stand in a kernel.
  scope_.runs = max_runs;
  const Text join = result == Scalar::boolean ? "^" : word({"+", "-", "*"});
  const Text own = result == Scalar::boolean && parameter != result
                       ? fill("(i64($0) & 2 == 0)", {variable.text})
                       : fill("$0($1)", {name(result), variable.text});
  return fill(word({"|$0| $2 $3 $4", "|$0: $1| $2 $3 $4", "|$0| { let part = $2; part $3 $4 }"}),
              {variable.text, name(parameter), own, join, value(result, depth)});
}

Text Writer::call_with_lambda(Scalar type, int depth) {
  if (percent(50)) {
    return fill("$0($1, $2, $3)",
                {defined("repeated"), value(type, depth), number(0, 3), lambda(type, type, depth)});
  }
  const Scalar parameter = any_type();
  return fill("$0($1, $2)",
              {defined("applied"), value(parameter, depth), lambda(parameter, type, depth)});
}

/// A statement between the lambda and its call may change what it reads.
Text Writer::named_lambda() {
  const Scalar parameter = any_type();
  const Place result{fresh("v"), any_type()};
  Text text = fill("let $0 = $1;\n$2let $3 = $0($4);\n",
                   {fresh("g"), lambda(parameter, result.type, 1), statements(below(2)),
                    result.text, value(parameter, 1)});
  scope_.places.push_back(result);
  return text;
}

/// The name of a function that is associative to the last bit.
Text Writer::joining_function(Scalar type) {
  return defined(is_integer(type) && percent(50) ? "mingle" : "latest");
}

std::optional<Text> Writer::found_array() {
  const auto source = place([&](const Place& place) { return place.extents.size() == 1; });
  if (!source) return std::nullopt;
  const Place result{fresh("a"), source->type, {fresh("found")}, true};
  Text start;
  if (percent(75)) {
    const Text function = defined(percent(70) ? "filter" : "tail");
    has_prefix_ = has_prefix_ || function == "filter";
    start = fill("$0($1, $2)", {function, source->text, lambda(source->type, Scalar::boolean, 1)});
  } else {
    start = fill("if $0 { $1 } else { $1[len($1) / 2..] }", {condition(), source->text});
  }
  scope_.places.push_back(result);
  return fill("var $0 = $1;\nlet $2 = len($0);\n", {result.text, start, result.extents[0]});
}

std::optional<Text> Writer::foreign_call() {
  const auto target =
      place([&](const Place& place) { return place.is_writable && can_index(place); });
  if (!target) return std::nullopt;
  return fill("$0 = $1($2($3, i32($4)));\n", {element(*target, 0), name(target->type),
                                              defined("ldexp"), value(Scalar::f64, 1), small("9")});
}

}  // namespace treadle::generator
