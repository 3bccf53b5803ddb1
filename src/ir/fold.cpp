// Identities that hold for every value, floats included.
#include <algorithm>
#include <array>

#include "ir/builder.hpp"

namespace treadle::ir {
namespace {

Id fold_constants(Function& function, const Node& node) {
  std::array<Bits, 3> operands{};
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    const auto bits = function.constant_bits(node.operands[i]);
    if (!bits) return Id::none;
    operands[i] = *bits;
  }
  const Scalar source = function[node.operands[0]].type;
  return function.constant(node.type, evaluate(node.op, node.type, source, operands.data()));
}

Id fold_binary(Function& function, const Node& node) {
  const Id a = node.operands[0];
  const Id b = node.operands[1];
  const Scalar type = function[a].type;
  const auto is = [&](Id id, Bits bits) { return function.constant_bits(id) == bits; };
  const auto without = [&](Bits neutral) {
    return is(b, neutral) ? a : is(a, neutral) ? b : Id::none;
  };
  const auto absorbed = [&](Bits bits) { return is(a, bits) ? a : is(b, bits) ? b : Id::none; };
  const auto first_of = [](Id one, Id other) { return one != Id::none ? one : other; };
  const Bits one = identity(Op::multiply, type);
  const Bits ones = identity(Op::bit_and, type);
  if (is_float(type)) return node.op == Op::multiply ? without(one) : Id::none;
  switch (node.op) {
    case Op::add:
    case Op::bit_xor: return without(0);
    case Op::subtract:
      if (a == b) return function.constant(type, 0);
      if (function[a].op == Op::add && function[a].operands[0] == b) return function[a].operands[1];
      return is(b, 0) ? a : Id::none;
    case Op::multiply: return first_of(absorbed(0), without(one));
    case Op::divide: return is(b, one) ? a : Id::none;
    case Op::remainder: return is(b, one) ? function.constant(type, 0) : Id::none;
    case Op::bit_and: return a == b ? a : first_of(absorbed(0), without(ones));
    case Op::bit_or: return a == b ? a : first_of(absorbed(ones), without(0));
    case Op::min:
    case Op::max: return a == b ? a : without(identity(node.op, type));
    case Op::shift_left:
    case Op::shift_right:
    case Op::rotate_left: return is(b, 0) ? a : Id::none;
    case Op::equal:
    case Op::less_equal: return a == b ? function.constant(Scalar::boolean, 1) : Id::none;
    case Op::not_equal:
    case Op::less: return a == b ? function.constant(Scalar::boolean, 0) : Id::none;
    default: return Id::none;
  }
}

}  // namespace

Id fold(Function& function, const Node& node) {
  if (node.op == Op::any_lane || node.op == Op::lane_of) {
    return function[node.operands[0]].is_vector ? Id::none : node.operands[0];
  }
  if (!is_arithmetic(node.op)) return Id::none;
  if (const Id constant = fold_constants(function, node); constant != Id::none) return constant;
  const Id first = node.operands[0];
  const Node& source = function[first];
  switch (node.op) {
    case Op::select: {
      const Id taken = node.operands[1];
      const Id otherwise = node.operands[2];
      if (source.op == Op::constant) return source.number != 0 ? taken : otherwise;
      if (node.type == Scalar::boolean && function.constant_bits(taken) == 1 &&
          function.constant_bits(otherwise) == 0) {
        return first;
      }
      return taken == otherwise ? taken : Id::none;
    }
    case Op::convert:
      if (source.op == Op::convert && function[source.operands[0]].type == node.type &&
          is_integer(node.type) && is_integer(source.type) &&
          size_of(source.type) >= size_of(node.type)) {
        return source.operands[0];
      }
      [[fallthrough]];
    case Op::bitcast: return source.type == node.type ? first : Id::none;
    case Op::bit_not:
    case Op::negate: return source.op == node.op ? source.operands[0] : Id::none;
    default: return node.operands.size() == 2 ? fold_binary(function, node) : Id::none;
  }
}

}  // namespace treadle::ir
