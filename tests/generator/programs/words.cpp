// Words as packed bytes, and as the halves of wider integers.
#include "base/bits.hpp"
#include "generator/programs/writer.hpp"

namespace treadle::generator {

std::optional<Text> Writer::packed_operation(Scalar type, int depth, const Extents& extents) {
  const auto of = [&](Scalar operand) { return value(operand, depth, extents); };
  const auto converted = [&](const Text& text) { return fill("$0($1)", {name(type), text}); };
  switch (below(6)) {
    case 0:
      return converted(
          fill("$0_bytes($1, $2)", {word({"abs_diff", "saturating_add", "saturating_sub"}),
                                    of(Scalar::u32), of(Scalar::u32)}));
    case 1:
      return converted(
          fill("permute_bytes($0, $1, $2)", {of(Scalar::u32), of(Scalar::u32), of(Scalar::u32)}));
    case 2: {
      const Scalar packed = percent(50) ? Scalar::u32 : Scalar::i32;
      return converted(fill("dot_bytes($0, $1, $2)", {of(packed), of(packed), of(packed)}));
    }
    default: break;
  }
  if (!extents.empty()) return std::nullopt;
  if (percent(30)) {
    return fill("dot<$0>(bitcast<[4]$1>($2), bitcast<[4]$1>($3))",
                {name(type), word({"u8", "i8"}), of(Scalar::u32), of(Scalar::u32)});
  }
  const int width = width_of(type);
  if (width == 8 || (width < 64 && percent(50))) {
    const Scalar whole = width < 32 && percent(60) ? Scalar::u32 : Scalar::i64;
    const Text count = std::to_string(width_of(whole) / width);
    return fill("bitcast<[$0]$1>($2)[$3]", {count, name(type), of(whole), index(count, 0)});
  }
  const Scalar half = treadle::integer_type(width / 2, percent(50));
  return fill("bitcast<$0>([$1, $2])", {name(type), of(half), of(half)});
}

Text Writer::wide_operation(Scalar type, int depth, const Extents& extents) {
  const Scalar limb = treadle::integer_type(width_of(type), false);
  const auto operand = [&] { return value(limb, depth, extents); };
  if (percent(35)) {
    return fill("$0(multiply_wide($1, $2).$3)",
                {name(type), operand(), operand(), word({"low", "high", "high"})});
  }
  return fill("$0($1($2, $3, $4).$5)",
              {name(type), word({"add_with_carry", "subtract_with_borrow"}), operand(), operand(),
               value(Scalar::boolean, depth, extents), word({"0", "1"})});
}

}  // namespace treadle::generator
