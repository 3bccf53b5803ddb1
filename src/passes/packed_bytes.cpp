#include "passes/packed_bytes.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

Id shifted(Builder& b, Op op, Id word, int count) {
  return b.apply(op, {word, b.like(word, count)});
}

Id dot(Builder& b, const Ids& operands) {
  const auto byte = [&](Id word, int number) {
    return shifted(b, Op::shift_right, shifted(b, Op::shift_left, word, 24 - 8 * number), 24);
  };
  Id total = operands[2];
  for (int i = 0; i < 4; ++i) {
    const Id first = byte(operands[0], i);
    total = b.add(total, b.multiply(first, byte(operands[1], i)));
  }
  return total;
}

/// Takes two bytes at a time, each with a spare byte above it that keeps the borrow.
Id distances(Builder& b, const Ids& operands) {
  const Id mask = b.constant(Scalar::u32, 0x00FF'00FF);
  const Id ones = b.constant(Scalar::u32, 0x0001'0001);
  Id result = b.constant(Scalar::u32, 0);
  for (const int offset : {0, 8}) {
    const auto pair = [&](Id word) {
      return b.both(shifted(b, Op::shift_right, word, offset), mask);
    };
    const Id raised = b.either(pair(operands[0]), shifted(b, Op::shift_left, ones, 8));
    const Id difference = b.subtract(raised, pair(operands[1]));
    const Id borrowed = b.both(b.invert(shifted(b, Op::shift_right, difference, 8)), ones);
    const Id flips = b.subtract(shifted(b, Op::shift_left, borrowed, 8), borrowed);
    const Id sizes = b.add(b.apply(Op::bit_xor, {b.both(difference, mask), flips}), borrowed);
    result = b.either(result, shifted(b, Op::shift_left, sizes, offset));
  }
  return result;
}

Id permuted(Builder& b, const Ids& operands) {
  const auto bits = [&](Id word, Bits mask) { return b.both(word, b.constant(Scalar::u32, mask)); };
  const Id zero = b.constant(Scalar::u32, 0);
  Id result = zero;
  for (int i = 0; i < 4; ++i) {
    const Id choice = shifted(b, Op::shift_right, operands[2], 4 * i);
    const Id word = b.select(b.equal(bits(choice, 4), zero), operands[0], operands[1]);
    const Id moved =
        b.apply(Op::shift_right, {word, shifted(b, Op::shift_left, bits(choice, 3), 3)});
    result = b.either(result, shifted(b, Op::shift_left, bits(moved, 255), 8 * i));
  }
  return result;
}

}  // namespace

Id expand_packed_bytes(Builder& builder, const Node& node) {
  return (node.op == Op::dot_bytes        ? dot
          : node.op == Op::abs_diff_bytes ? distances
                                          : permuted)(builder, node.operands);
}

}  // namespace treadle::passes
