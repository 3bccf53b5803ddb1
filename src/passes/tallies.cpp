#include "passes/tallies.hpp"

#include <algorithm>

#include "ir/traverse.hpp"

namespace treadle::passes {

using namespace ir;

namespace {

constexpr int partial_totals = 16;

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
    if (node.op == Op::update && !node.subscripts().empty())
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

Id Tallies::atomically(Builder& b, Op combine, Id array, Id value, Id index) const {
  const Scalar type = b.type_of(array);
  if (combine != Op::multiply && (!is_float(type) || target_.has_atomic_float_sums())) {
    return b.append(
        {.op = Op::atomic, .type = type, .operands = {array, value, index}, .combine = combine});
  }
  const Scalar bits = integer_type(width_of(type), false);
  const Id expected = b.variable(b.bitcast(bits, b.load_at(array, index)), "expected");
  b.scope(Op::loop, [&](Id attempt) {
    const Id old = b.load(expected);
    const Id joined = b.bitcast(bits, b.apply(combine, {b.bitcast(type, old), value}));
    const Id found =
        b.append({.op = Op::atomic_swap_if, .type = bits, .operands = {array, joined, old, index}});
    b.exit_if(b.equal(found, old), attempt);
    b.store(expected, found);
  });
  return b.bitcast(type, b.load(expected));
}

void Tallies::update_on_chip(Builder& b, const Node& update, const Tally& tally) const {
  const Id value = update.operands[1];
  const Id index = update.subscripts()[0];
  const Id low = b.convert(b.type_of(tally.counters), value);
  const Id old = atomically(b, tally.combine, tally.counters, low, b.convert(Scalar::i32, index));
  if (b.type_of(low) == update.type) return;
  const Id half = b.like(value, 32);
  const Id high = b.convert(Scalar::u32, b.apply(Op::shift_right, {value, half}));
  const Id carries = b.less(b.add(old, low), low);
  const Id rest = b.add(high, b.select(carries, b.like(low, 1), b.like(low, 0)));
  b.branch(b.not_equal(rest, b.like(low, 0)), [&] {
    atomically(b, Op::add, update.operands[0],
               b.apply(Op::shift_left, {b.convert(update.type, rest), half}), index);
  });
}

void Tallies::lower_updates(Region& work) {
  rewrite(b_.function, work, [&](Builder& b, Id id, Node& node) {
    if (node.op != Op::update) return id;
    const Id storage = node.operands[0];
    if (node.subscripts().empty()) {
      b.update_in_order(node.combine, storage, node.operands[1]);
      return Id::none;
    }
    const Id index = node.subscripts()[0];
    const auto directly = [&] { atomically(b, node.combine, storage, node.operands[1], index); };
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
        atomically(b_, tally.combine, entry.first, b_.convert(b_.type_of(entry.first), count),
                   index);
      });
    });
  }
}

Id Tallies::staging(Scalar type, int count) {
  Id& array = staging_[{type, count}];
  if (array == Id::none) {
    array = b_.append(
        {.op = Op::on_chip_array, .type = type, .operands = {b_.i64(count)}, .name = "totals"});
  }
  return array;
}

void Tallies::join_group(const Node& update) {
  const int partials = std::min(partial_totals, group_size_);
  // One more place than it needs keeps the two arrays apart when a group is small.
  const Id all = staging(update.type, group_size_ + 1);
  const Id some = staging(update.type, partials);
  const auto joined = [&](Id array, Id first, int count, int step) {
    const Id total =
        b_.variable(b_.constant(update.type, identity(update.combine, update.type)), "total");
    b_.stride(first, b_.like(first, count), b_.like(first, step), [&](Id index) {
      b_.update_in_order(update.combine, total, b_.load_at(array, index));
    });
    return b_.load(total);
  };
  b_.store_at(all, update.operands[1], thread_);
  b_.append({.op = Op::barrier});
  b_.branch(b_.less(thread_, b_.like(thread_, partials)),
            [&] { b_.store_at(some, joined(all, thread_, group_size_, partials), thread_); });
  b_.append({.op = Op::barrier});
  const Id zero = b_.like(thread_, 0);
  b_.branch(b_.equal(thread_, zero), [&] {
    atomically(b_, update.combine, update.operands[0], joined(some, zero, partials, 1),
               update.subscripts()[0]);
  });
}

}  // namespace treadle::passes
