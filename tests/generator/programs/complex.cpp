// Complex numbers. A variable is in scope as its two parts, which the rest of the generator uses as
// it does any floats.
#include <algorithm>

#include "generator/programs/writer.hpp"

namespace treadle::generator {

Text complex_name(Scalar part) { return part == Scalar::f32 ? "c32" : "c64"; }

/// A variable whose parts are both still whole, and pass the filter.
std::optional<Place> Writer::complex_variable(const Filter& filter) {
  const auto stem = [](const Place& part) { return part.text.substr(0, part.text.size() - 3); };
  auto found = place([&](const Place& re) {
    return re.text.ends_with(".re") && filter(re) &&
           std::any_of(scope_.places.begin(), scope_.places.end(),
                       [&](const Place& im) { return im.text == stem(re) + ".im" && filter(im); });
  });
  if (found) found->text = stem(*found);
  return found;
}

Text Writer::complex_value(Scalar part, int depth, const Extents& extents) {
  const Text type = complex_name(part);
  const auto operand = [&] { return complex_value(part, depth - 1, extents); };
  const auto real = [&] { return value(part, depth - 1, extents); };
  const auto text = [&]() -> Text {
    switch (depth <= 0 || is_spent() ? -1 : below(9)) {
      case -1: break;
      case 0: return fill("$0($1)", {word({"-", "conj", "conj", "sqrt"}), operand()});
      case 1: return fill("($0 $1 $2)", {operand(), word({"+", "*", "/"}), real()});
      case 2: return fill("($0 $1 $2)", {real(), word({"-", "*"}), operand()});
      case 3: return fill("fma($0, $1, $2)", {operand(), operand(), operand()});
      case 4:
        return fill("select($0 $1 $2, $3, $4)",
                    {operand(), word({"==", "!="}), operand(), operand(), operand()});
      default: return fill("($0 $1 $2)", {operand(), word({"+", "-", "*", "*", "/"}), operand()});
    }
    const auto variable = complex_variable([&](const Place& place) {
      return (!extents.empty() && place.extents == extents) || can_index(place);
    });
    if (!variable || percent(25)) return fill("$0($1, $2)", {type, real(), real()});
    return fill("$0($1)",
                {type, variable->extents == extents ? variable->text : element(*variable, -1)});
  };
  return marked(text(), type + "(1)");
}

Text Writer::part_of_complex(Scalar type, int depth, const Extents& extents) {
  return fill(word({"$0.re", "$0.im", "$0.im", "abs_squared($0)", "abs($0)"}),
              {complex_value(type, depth + 1, extents)});
}

void Writer::declare_complex(const Place& whole) {
  for (const char* part : {".re", ".im"})
    scope_.places.push_back({whole.text + part, whole.type, whole.extents, true});
}

Text Writer::complex_statement() {
  const auto target =
      complex_variable([&](const Place& place) { return place.is_writable && can_index(place); });
  if (target && percent(70)) {
    return fill("$0 $1= $2;\n",
                {element(*target, 0), word({"", "+", "*", "/"}), complex_value(target->type, 1)});
  }
  const Place variable{fresh("z"), percent(60) ? Scalar::f32 : Scalar::f64};
  Text text = fill("var $0 = $1;\n", {variable.text, complex_value(variable.type, 1)});
  declare_complex(variable);
  return text;
}

/// Fills a complex array, and may then take a sum or a product that is exact in any order.
Text Writer::complex_kernel() {
  const Place array{fresh("z"), percent(60) ? Scalar::f32 : Scalar::f64,
                    one_of<Extents>({{"n"}, {"n"}, {"m", "w"}, {"37"}, {"n", "3"}})};
  const Text type = complex_name(array.type);
  Text text = marked(fill("var $0: [$1]$2;\n", {array.text, joined(array.extents), type}));
  if (percent(40)) {
    const Nested nested(scope_);
    --kernels_left_;
    scope_.runs *= typical_count(array.extents);
    text += marked(fill("$0 = $1;\n", {array.text, complex_value(array.type, 2, array.extents)}));
  } else {
    text += marked(parallel_over(array.extents, "", [&] {
      std::vector<Text> subscripts;
      for (const Counter& counter : scope_.counters) subscripts.push_back(counter.name);
      return fill("$0$1$2[$3] = $4;\n",
                  {marked(complex_statement()), statements(below(2)), array.text,
                   joined(subscripts), complex_value(array.type, 2)});
    }));
  }
  declare_complex(array);
  if (percent(50)) return text;
  const Place total{fresh("z"), array.type};
  declare_complex(total);
  // Adding zero clears the sign of a zero, which depends on the order of a product.
  return text + marked(fill(word({"var $0 = sum($1(i8($2.re) % 8, i8($2.im) % 8));\n",
                                  "var $0 = reduce(select($2.re < $2.im, $1(0, 1), $1(-1)), $1(1), "
                                  "|a, b| a * b) + 0;\n"}),
                            {total.text, type, array.text}));
}

}  // namespace treadle::generator
