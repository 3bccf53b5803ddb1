#include "passes/tallies.hpp"

#include <algorithm>

#include "analysis/ranges.hpp"
#include "ir/traverse.hpp"
#include "passes/atomics.hpp"

namespace treadle::passes {

using namespace ir;

namespace {

/// For the arrays whose every possible index has a counter.
constexpr std::int64_t max_fixed_bytes = 4096;

/// None for what has no quick atomic on chip.
std::optional<Scalar> counter_type(Scalar type, Op combine) {
  if (size_of(type) == 4) return type;
  if (combine != Op::add) return std::nullopt;
  return is_float(type) ? type : Scalar::u32;
}

/// What the updates of one array have in common.
struct Updates {
  Op combine = Op::add;
  __int128 last_index = 0;
  __int128 most_added = 0;  ///< by one iteration, or a great deal if that is not known
};

void survey(const Function& function, const Region& region, bool repeats, analysis::Ranges& ranges,
            std::map<Id, Updates>& arrays) {
  for (const Id id : region) {
    const Node& node = function[id];
    survey(function, node.body, repeats || node.is_loop(), ranges, arrays);
    survey(function, node.otherwise, repeats, ranges, arrays);
    if (node.op != Op::update || node.is_team_wide || node.subscripts().empty()) continue;
    Updates& updates = arrays[node.operands[0]];
    updates.combine = node.combine;
    updates.last_index = std::max(updates.last_index, ranges[node.subscripts()[0]].high);
    const bool is_count = !repeats && is_integer(node.type) && ranges[node.operands[1]].low >= 0;
    updates.most_added += is_count ? ranges[node.operands[1]].high : UINT32_MAX;
  }
}

}  // namespace

Tallies::Tallies(Builder& builder, Kernel& kernel, const Target& target, Variant variant)
    : b_(builder),
      target_(target),
      group_size_(kernel.schedule.group_size),
      thread_(b_.pure(Op::thread_index, Scalar::i32, {})) {
  analysis::Ranges ranges(b_.function);
  std::map<Id, Updates> updated;
  survey(b_.function, b_[kernel.loop].body, false, ranges, updated);
  Id first_byte = b_.like(thread_, 0);
  std::int64_t fixed_left = max_fixed_bytes;
  for (const auto& [array, updates] : updated) {
    const auto type = counter_type(b_.type_of(array), updates.combine);
    if (!type || b_[kernel.loop].pins.unstaged) continue;
    const int bytes = static_cast<int>(size_of(*type));
    Tally& tally = tallies_[array];
    tally.combine = updates.combine;
    tally.may_carry = variant == Variant::wide || updates.most_added * small_limit > UINT32_MAX;
    tally.is_whole = (updates.last_index + 1) * bytes <= fixed_left;
    Node counters{
        .op = Op::on_chip_part, .type = *type, .operands = {first_byte}, .name = b_[array].name};
    if (tally.is_whole) {
      const auto count = static_cast<std::int64_t>(updates.last_index + 1);
      fixed_left -= count * bytes;
      counters.op = Op::on_chip_array;
      counters.operands = {b_.i64(count)};
      tally.capacity = b_.like(thread_, count);
      kernel.descriptor.arguments[b_[array].number].is_all_on_chip = true;
    } else {
      kernel.descriptor.arguments[b_[array].number].on_chip_bytes = bytes;
      tally.capacity = b_.append({.op = Op::parameter,
                                  .type = Scalar::i32,
                                  .number = kernel.sharing_slot(array),
                                  .name = "on_chip"});
      // Each part starts at a multiple of 8 bytes.
      const Id size = b_.multiply(tally.capacity, b_.like(thread_, bytes));
      first_byte = b_.add(first_byte, b_.both(b_.add(size, b_.like(size, 7)), b_.like(size, -8)));
    }
    tally.counters = b_.append(counters);
    const Id neutral = b_.constant(*type, identity(tally.combine, *type));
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
  if (b.type_of(low) == update.type || !tally.may_carry) return;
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
          tally.is_whole ? b.boolean(true)
                         : b.less(index, b.convert(b.type_of(index), tally.capacity)),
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
