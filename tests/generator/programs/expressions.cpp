// Values of a given type. With extents, the same operations apply element by element.
#include "base/bits.hpp"
#include "generator/programs/writer.hpp"

namespace treadle::generator {

Text Writer::value(Scalar type, int depth, const Extents& extents) {
  --values_left_;
  if (is_spent()) depth = std::min(depth, 1);
  const auto compound = [&]() -> std::optional<Text> {
    const int inner = depth - 1;
    switch (below(16)) {
      case 0:
      case 1: return fill("$0($1)", {name(type), value(any_type(), inner, extents)});
      case 2:
        return fill("select($0, $1, $2)",
                    {value(Scalar::boolean, inner, extents), value(type, inner, extents),
                     value(type, inner, extents)});
      case 3:
        if (!extents.empty()) return std::nullopt;
        return fill("(if $0 { $1 } else { $2 })",
                    {value(Scalar::boolean, inner), value(type, inner), value(type, inner)});
      case 4: return pure_call(type, inner, extents);
      case 5: return percent(40) ? reduction(type, inner) : std::nullopt;
      case 6:
        if (!extents.empty() || percent(60)) return std::nullopt;
        return call_with_lambda(type, inner);
      case 7:
        if (type == Scalar::boolean || percent(40)) return std::nullopt;
        if (is_float(type)) return part_of_complex(type, inner, extents);
        return percent(60) ? packed_operation(type, inner, extents)
                           : wide_operation(type, inner, extents);
      default: return std::nullopt;
    }
  };
  std::optional<Text> text = depth <= 0 || percent(12) ? leaf(type, depth, extents) : compound();
  if (!text) {
    text = is_float(type)     ? float_operation(type, depth - 1, extents)
           : is_integer(type) ? integer_operation(type, depth - 1, extents)
                              : logical_operation(depth - 1, extents);
  }
  return marked(*text, type == Scalar::boolean ? "true" : name(type) + "(1)");
}

Text Writer::literal(Scalar type) {
  if (type == Scalar::boolean) return word({"true", "false"});
  if (is_float(type)) {
    return fill("$0($1)",
                {name(type), percent(90) ? word({"0", "1", "-1", "2", "0.5", "0.3", "-7.25"})
                                         : word({"-0.0", "inf", "nan", "1e-40", "3e9"})});
  }
  const Bits bits = one_of<Bits>({0, 1, 2, 3, 7, 8, 100, ~Bits{0}, ~Bits{2}, lowest(type),
                                  highest(type), random_(), random_() % 64});
  return fill("$0($1)", {name(type), format_bits(type, wrap(type, bits))});
}

Text Writer::leaf(Scalar type, int depth, const Extents& extents) {
  if (!extents.empty() && percent(75)) {
    const Extents last{extents.back()};
    if (const auto array = array_leaf(type, percent(80) ? extents : last)) return *array;
  }
  if (percent(type == Scalar::boolean ? 2 : 15)) return literal(type);
  const bool wants_array = depth >= 0 && percent(45);
  for (const bool must_match : {percent(55), false}) {
    const auto found = place([&](const Place& place) {
      return place.is_readable() && (!must_match || place.type == type) &&
             (wants_array ? can_index(place) : place.extents.empty());
    });
    if (!found) continue;
    Text text = element(*found, std::min(depth, 1) - 1);
    if (found->type == type) return text;
    if (type == Scalar::boolean) return fill("(i64($0) % $1 == 0)", {text, number(2, 3)});
    return fill("$0($1)", {name(type), text});
  }
  return literal(type);
}

Text Writer::integer_operation(Scalar type, int depth, const Extents& extents) {
  const auto operand = [&] { return value(type, depth, extents); };
  switch (below(14)) {
    case 0: return division(type, depth, extents);
    case 1:
    case 2:
      return fill(word({"($0 << $1)", "($0 >> $1)", "($0 >> $1)", "rotate_left($0, $1)"}),
                  {operand(), percent(60) ? number(0, width_of(type) + 1)
                                          : value(integer_type(), depth, extents)});
    case 3:
      return fill(
          "$0($1)",
          {word({"-", "!", "abs", "count_ones", "leading_zeros", "trailing_zeros"}), operand()});
    case 4:
    case 5:
      return fill("$0($1, $2)", {word({"min", "max", "min", "max", "multiply_high", "abs_diff",
                                       "saturating_add", "saturating_sub"}),
                                 operand(), operand()});
    case 6:
      if (width_of(type) >= 32 && percent(50)) {
        const Scalar real = width_of(type) == 32 ? Scalar::f32 : Scalar::f64;
        return fill("bitcast<$0>($1)", {name(type), value(real, depth, extents)});
      }
      return fill("$0($1, $2, $3)", {word({"fma", "clamp"}), operand(), operand(), operand()});
    default:
      return fill("($0 $1 $2)", {operand(), word({"+", "+", "-", "*", "&", "|", "^"}),
                                 percent(25) ? number(1, 127) : operand()});
  }
}

Text Writer::division(Scalar type, int depth, const Extents& extents) {
  const auto operand = [&] { return value(type, depth, extents); };
  const Text symbol = word({"/", "%"});
  if (dares()) return fill("($0 $1 $2)", {operand(), symbol, operand()});
  if (extents.empty() && percent(35)) {
    // The guard and the divisor must shrink together, so neither is marked.
    Text divisor = finished(operand());
    divisor.pop_back();
    return fill("(if $2 != 0 { $0 $1 $2 } else { $3 })", {operand(), symbol, divisor, operand()});
  }
  const Text sign = is_signed(type) && percent(30) ? "-" : "";
  return fill("($0 $1 $2)", {operand(), symbol,
                             percent(50) ? sign + word({"1", "2", "3", "7", "8", "64", "100"})
                                         : fill("($0 | 1)", {operand()})});
}

Text Writer::float_operation(Scalar type, int depth, const Extents& extents) {
  const auto operand = [&] { return value(type, depth, extents); };
  switch (below(14)) {
    case 0:
    case 1:
      return fill("$0($1)",
                  {word({"-", "abs", "sqrt", "floor", "ceil", "round", "trunc"}), operand()});
    case 2:
    case 3:
      return fill("$0($1, $2)",
                  {word({"min", "max", "min", "max", "minimum", "maximum"}), operand(), operand()});
    case 4:
      return fill("$0($1, $2, $3)",
                  {word({"fma", "fma", "clamp"}), operand(), operand(), operand()});
    case 5:
      // The maths functions are long, so they are rare.
      if (percent(15)) return fill("$0($1)", {word({"exp", "log", "sin", "cos"}), operand()});
      if (percent(50)) return fill("($0 % $1)", {operand(), operand()});
      return fill(
          "bitcast<$0>($1)",
          {name(type), value(treadle::integer_type(width_of(type), percent(50)), depth, extents)});
    default:
      return fill("($0 $1 $2)", {operand(), word({"+", "+", "-", "*", "*", "/"}), operand()});
  }
}

Text Writer::logical_operation(int depth, const Extents& extents) {
  const Scalar type = any_type();
  const auto operand = [&] { return value(Scalar::boolean, depth, extents); };
  if (type == Scalar::boolean || (depth > 0 && percent(25))) {
    if (percent(20)) return fill("(!$0)", {operand()});
    const bool stops_early = extents.empty() && percent(60);
    return fill(
        "($0 $1 $2)",
        {operand(), stops_early ? word({"&&", "||"}) : word({"&", "|", "^", "=="}), operand()});
  }
  // A test of a loop variable or a size gives runs of lanes that agree, and masks that are empty.
  if (!scope_.counters.empty() && percent(25)) {
    const Counter counter = one_of(scope_.counters);
    return fill(
        word({"($0 < $2)", "($0 == $2)", "($0 >= $1 - $2)", "($0 / 16 % 2 == 0)", "($1 > $2)"}),
        {counter.name, counter.extent, number(0, 9)});
  }
  if (is_integer(type) && percent(30)) {
    return fill("($0 & $1 $2 0)", {value(type, depth, extents), number(1, 7), word({"==", "!="})});
  }
  return fill("($0 $1 $2)",
              {value(type, depth, extents), word({"<", "<=", ">", ">=", "<", ">", "==", "!="}),
               value(type, depth, extents)});
}

std::optional<Text> Writer::pure_call(Scalar type, int depth, const Extents& extents) {
  if (helpers_.empty() || scope_.runs * typical_count(extents) > max_runs / 4) return std::nullopt;
  const Helper helper = one_of(helpers_);
  const Scalar first = helper.parameters[0];
  std::optional<Text> text;
  if (helper.kind == Helper::Kind::plain) {
    text = call(helper, value(first, depth, extents), depth, extents);
  } else if (helper.kind == Helper::Kind::with_array) {
    const Extents shape{any_extent()};
    const auto array = can_afford(shape) ? array_leaf(first, shape) : std::nullopt;
    if (array) text = call(helper, *array, depth);
  }
  if (!text || helper.result == type) return text;
  return fill("$0($1)", {name(type), *text});
}

Text Writer::call(const Helper& helper, const Text& first, int depth, const Extents& extents) {
  std::vector<Text> arguments{first};
  for (std::size_t i = 1; i < helper.parameters.size(); ++i) {
    arguments.push_back(value(helper.parameters[i], std::min(depth, 1), extents));
  }
  return fill("$0($1)", {helper.name, joined(arguments)});
}

Text Writer::small(const Text& limit, int depth) {
  return marked(
      fill(word({"i64(u16($0)) % ($1)", "i64(u32($0) % u32($1))", "clamp(i64($0), 0, $1 - 1)"}),
           {value(integer_type(), depth), limit}),
      "0");
}

}  // namespace treadle::generator
