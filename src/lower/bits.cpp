// Numbers packed into wider ones, lowest first.
#include "lower/lowering.hpp"

namespace treadle::lower {
namespace {

using ir::Op;

Scalar bits_of(Scalar type) { return integer_type(width_of(type), false); }

/// The word whose byte `number` is the 8-bit `value`, or none.
Id word_with_byte(const ir::Function& function, Id value, int number) {
  if (function[value].op == Op::bitcast) value = function[value].operands[0];
  if (function[value].op != Op::convert || width_of(function[value].type) != 8) return Id::none;
  const Id moved = function[value].operands[0];
  const ir::Node& shift = function[moved];
  if (shift.type != Scalar::u32) return Id::none;
  if (number == 0) return moved;
  const bool is_there =
      shift.op == Op::shift_right && function.integer(shift.operands[1]) == 8 * number;
  return is_there ? shift.operands[0] : Id::none;
}

/// The sum of four products of the bytes of two words, or none if they are something else.
Id byte_dot(ir::Builder& b, std::span<const Id> products) {
  const Scalar type = b.type_of(products[0]);
  std::array<Id, 2> words{};
  std::optional<Scalar> byte_type;
  for (int i = 0; i < 4; ++i) {
    const ir::Node& product = b[products[i]];
    if (product.op != Op::multiply || !is_integer(type)) return Id::none;
    for (const std::size_t side : {0, 1}) {
      const ir::Node& factor = b[product.operands[side]];
      if (factor.op != Op::convert) return Id::none;
      const Id word = word_with_byte(b.function, factor.operands[0], i);
      const Scalar source = b.type_of(factor.operands[0]);
      if (word == Id::none || (i > 0 && word != words[side]) ||
          byte_type.value_or(source) != source)
        return Id::none;
      words[side] = word;
      byte_type = source;
    }
  }
  const Scalar word_type = integer_type(32, is_signed(*byte_type));
  return b.convert(
      type, b.apply(Op::dot_bytes, {b.convert(word_type, words[0]), b.convert(word_type, words[1]),
                                    b.constant(word_type, 0)}));
}

}  // namespace

Ids with_byte_dots(ir::Builder& builder, const Ids& terms) {
  Ids fewer;
  for (std::size_t i = 0; i < terms.size();) {
    const Id dot =
        i + 4 <= terms.size() ? byte_dot(builder, std::span(terms).subspan(i, 4)) : Id::none;
    fewer.push_back(dot != Id::none ? dot : terms[i]);
    i += dot != Id::none ? 4 : 1;
  }
  return fewer;
}

Tensor Lowering::repacked(const Term& term) {
  ir::Builder& b = builder_;
  const Tensor source = value(term[0])[0];
  Tensor result{.type = term.type.scalar, .shape = source.shape};
  depend_on(result, source);
  const auto bits_at = [this, source, written = context()](const Ids& indices) {
    const Within within(*this, written);
    return operate(Op::bitcast, bits_of(source.type), {element(builder_, source, indices)});
  };
  const Scalar type = result.type;
  if (term.type.shape.size() > source.shape.size()) {
    result.shape.push_back(b.i64(term.type.shape.back()));
    result.compute = [&b, bits_at, type](const Ids& indices) {
      const Id whole = bits_at({indices.begin(), indices.end() - 1});
      const Id place =
          b.convert(b.type_of(whole), b.multiply(indices.back(), b.i64(width_of(type))));
      return b.bitcast(type, b.convert(bits_of(type), b.apply(Op::shift_right, {whole, place})));
    };
    return settled(b, result);
  }
  const int width = width_of(source.type);
  const Id count = b.i64(width_of(type) / width);
  require(b.equal(source.shape.back(), count), "`", name_of(type), "` is made of ", count, " of `",
          name_of(source.type), "`, but the array has the shape ", source.shape);
  result.shape.pop_back();
  result.compute = [&b, bits_at, type, width](const Ids& indices) {
    Id whole = b.constant(bits_of(type), 0);
    for (int place = 0; place < width_of(type); place += width) {
      const Id part = b.convert(bits_of(type), bits_at(appended(indices, b.i64(place / width))));
      whole = b.either(whole, b.apply(Op::shift_left, {part, b.like(part, place)}));
    }
    return b.bitcast(type, whole);
  };
  return settled(b, result);
}

}  // namespace treadle::lower
