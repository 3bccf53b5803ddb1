// Atomic operations and prefix sums.
#include "lower/lowering.hpp"

namespace treadle::lower {

using ir::Op;

Id Lowering::atomic(const Term& term) {
  ir::Builder& b = builder_;
  const Tensor place = view(term[0])[0];
  const Ids at = place.located({});
  const Id expected = term.operands.size() == 3 ? scalar(term[1]) : Id::none;
  const Id given = scalar(term.operands.back());

  // What no other iteration can reach needs only a load and a store.
  if (storage_depth_[place.storage] == parallel_depth_) {
    const Id old = b.load(place.storage, at);
    const Id next = term.kind == Kind::exchange ? given
                    : expected != Id::none      ? b.select(b.equal(old, expected), given, old)
                                                : b.apply(term.combine, {old, given});
    b.store(place.storage, next, at);
    return old;
  }
  const auto act = [&](Op op, Ids operands) {
    operands.insert(operands.begin(), place.storage);
    operands.insert(operands.end(), at.begin(), at.end());
    return b.append(
        {.op = op, .type = place.type, .operands = std::move(operands), .combine = term.combine});
  };
  if (term.kind == Kind::atomic)
    return act(term.op, expected == Id::none ? Ids{given} : Ids{given, expected});

  // A swap fails only when another has succeeded, so no iteration waits for another.
  const Id seen = b.variable(b.constant(place.type, 0), "seen");
  b.scope(Op::loop, [&](Id loop) {
    const Id guess = b.load(seen);
    const Id old = act(Op::atomic_swap_if, {given, guess});
    b.exit_if(b.equal(old, guess), loop);
    b.store(seen, old);
  });
  return b.load(seen);
}

}  // namespace treadle::lower
