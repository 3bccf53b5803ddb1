#include "passes/prefix_blocks.hpp"

namespace treadle::passes {

using namespace ir;

Id divide_up(Builder& b, Id dividend, Id divisor) {
  return b.apply(Op::divide,
                 {b.lossless(Op::add, dividend, b.subtract(divisor, b.i64(1))), divisor});
}

Blocks::Blocks(Builder& builder, Id loop) : b_(builder) {
  Id estimate = b_.real(Scalar::f64, 1);
  for (const Id index : b_[loop].indices()) {
    const Ids& bounds = b_[index].operands;
    begins_.push_back(b_.convert(Scalar::i64, bounds[0]));
    const Id span = b_.subtract(b_.convert(Scalar::i64, bounds[1]), begins_.back());
    extents_.push_back(b_.select(b_.less(bounds[0], bounds[1]), span, b_.i64(0)));
    estimate =
        b_.multiply(estimate, b_.convert(Scalar::f64, b_.convert(Scalar::u64, extents_.back())));
  }
  Message message;
  message.add_text(b_.where.place() +
                   ": error: a parallel loop cannot have 2^62 iterations or more" +
                   b_.where.excerpt());
  b_.append({.op = Op::check,
             .operands = {b_.less(estimate, b_.real(Scalar::f64, 0x1p62))},
             .number = b_.function.add_message(std::move(message))});
  iterations_ = b_.max(b_.product(extents_), b_.i64(0));
}

void Blocks::cut(Id size) {
  size_ = size;
  count_ = divide_up(b_, iterations_, size);
}

Id Blocks::iterate(Op op, Id block, const std::function<void(const Ids&)>& body) const {
  const Id first = b_.lossless(Op::multiply, block, size_);
  const Id end = b_.min(b_.lossless(Op::add, first, size_), iterations_);
  const auto at = [&](Id position) {
    Ids indices = b_.delinearise(position, extents_);
    for (std::size_t axis = 0; axis < indices.size(); ++axis)
      indices[axis] = b_.add(indices[axis], begins_[axis]);
    body(indices);
  };
  if (op == Op::counted) return b_.counted(first, end, at);
  const Id loop = b_.parallel({first}, {end}, [&](const Ids& position) { at(position[0]); });
  // A block always suits a team, so no second form is worth compiling.
  b_.function[loop].pins.lanes = true;
  return loop;
}

}  // namespace treadle::passes
