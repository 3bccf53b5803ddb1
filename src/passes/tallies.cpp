#include "passes/tallies.hpp"

#include "ir/traverse.hpp"
#include "passes/atomics.hpp"

namespace treadle::passes {

using namespace ir;

namespace {

/// None for what has no quick atomic on chip.
std::optional<Scalar> counter_type(Scalar type, Op combine) {
  if (size_of(type) == 4) return type;
  if (combine != Op::add) return std::nullopt;
  return is_float(type) ? type : Scalar::u32;
}

}  // namespace

Tallies::Tallies(Builder& builder, Kernel& kernel, const Target& target)
    : b_(builder),
      target_(target),
      group_size_(kernel.schedule.group_size),
      thread_(b_.pure(Op::thread_index, Scalar::i32, {})) {
  std::map<Id, Op> updated;
  walk(b_.function, b_[kernel.loop].body, [&](Id, const Node& node) {
    if (node.op == Op::update && !node.is_team_wide && !node.subscripts().empty())
      updated[node.operands[0]] = node.combine;
  });
  Id first_byte = b_.like(thread_, 0);
  for (const auto& [array, combine] : updated) {
    const auto type = counter_type(b_.type_of(array), combine);
    if (!type) continue;
    const int bytes = static_cast<int>(size_of(*type));
    kernel.descriptor.arguments[b_[array].number].on_chip_bytes = bytes;
    const Tally& tally = tallies_[array] = {b_.append({.op = Op::on_chip_part,
                                                       .type = *type,
                                                       .operands = {first_byte},
                                                       .name = b_[array].name}),
                                            b_.append({.op = Op::parameter,
                                                       .type = Scalar::i32,
                                                       .number = kernel.sharing_slot(array),
                                                       .name = "on_chip"}),
                                            combine};
    // Each part starts at a multiple of 8 bytes.
    const Id size = b_.multiply(tally.capacity, b_.like(thread_, bytes));
    first_byte = b_.add(first_byte, b_.both(b_.add(size, b_.like(size, 7)), b_.like(size, -8)));
    const Id neutral = b_.constant(*type, identity(combine, *type));
    each_counter(tally, [&](Id index) { b_.store_at(tally.counters, neutral, index); });
  }
}

void Tallies::each_counter(const Tally& tally, const std::function<void(Id)>& visit) {
  b_.stride(thread_, tally.capacity, b_.like(thread_, group_size_), visit);
}

void Tallies::update_on_chip(Builder& b, const Node& update, const Tally& tally) const {
  const Id value = update.operands[1];
  const Id index = update.subscripts()[0];
  const Id low = b.convert(b.type_of(tally.counters), value);
  const Id old =
      atomically(b, target_, tally.combine, tally.counters, low, b.convert(Scalar::i32, index));
  if (b.type_of(low) == update.type) return;
  const Id half = b.like(value, 32);
  const Id high = b.convert(Scalar::u32, b.apply(Op::shift_right, {value, half}));
  const Id carries = b.less(b.add(old, low), low);
  const Id rest = b.add(high, b.select(carries, b.like(low, 1), b.like(low, 0)));
  b.branch(b.not_equal(rest, b.like(low, 0)), [&] {
    atomically(b, target_, Op::add, update.operands[0],
               b.apply(Op::shift_left, {b.convert(update.type, rest), half}), index);
  });
}

void Tallies::lower_updates(Region& work) {
  rewrite(b_.function, work, [&](Builder& b, Id id, Node& node) {
    if (node.op == Op::atomic)
      return atomically(b, target_, node.combine, node.operands[0], node.operands[1],
                        node.operands[2]);
    if (node.op != Op::update) return id;
    const Id storage = node.operands[0];
    if (node.subscripts().empty()) {
      b.update_in_order(node.combine, storage, node.operands[1]);
      return Id::none;
    }
    const Id index = node.subscripts()[0];
    const auto directly = [&] {
      atomically(b, target_, node.combine, storage, node.operands[1], index);
    };
    if (const auto found = tallies_.find(storage); found != tallies_.end()) {
      const Tally& tally = found->second;
      b.branch(
          b.less(index, b.convert(b.type_of(index), tally.capacity)),
          [&] { update_on_chip(b, node, tally); }, directly);
    } else {
      directly();
    }
    return Id::none;
  });
}

void Tallies::flush() {
  for (const auto& entry : tallies_) {
    const Tally& tally = entry.second;
    const Scalar type = b_.type_of(tally.counters);
    each_counter(tally, [&](Id index) {
      const Id count = b_.load_at(tally.counters, index);
      b_.branch(b_.not_equal(count, b_.constant(type, identity(tally.combine, type))), [&] {
        atomically(b_, target_, tally.combine, entry.first,
                   b_.convert(b_.type_of(entry.first), count), index);
      });
    });
  }
}

}  // namespace treadle::passes
