#include "passes/atomics.hpp"

namespace treadle::passes {

using namespace ir;

Id atomically(Builder& b, const Target& target, Op combine, Id array, Id value, Id index) {
  const Scalar type = b.type_of(array);
  const bool is_on_chip = b.function[array].op != Op::array_parameter;
  if (combine != Op::multiply && (!is_float(type) || target.has_atomic_float_sums(is_on_chip))) {
    return b.append(
        {.op = Op::atomic, .type = type, .operands = {array, value, index}, .combine = combine});
  }
  const Scalar bits = integer_type(width_of(type), false);
  const auto swap_if = [&](Id next, Id expected) {
    return b.append(
        {.op = Op::atomic_swap_if, .type = bits, .operands = {array, next, expected, index}});
  };
  // The first guess is tried by a swap too: a plain load would race with the other threads' swaps.
  const Id guess = b.variable(b.constant(bits, 0), "guess");
  b.scope(Op::loop, [&](Id attempt) {
    const Id old = b.load(guess);
    const Id found = swap_if(b.bitcast(bits, b.apply(combine, {b.bitcast(type, old), value})), old);
    b.exit_if(b.equal(found, old), attempt);
    b.store(guess, found);
  });
  return b.bitcast(type, b.load(guess));
}

}  // namespace treadle::passes
