#include "passes/collectives.hpp"

#include <algorithm>

namespace treadle::passes {

using namespace ir;

namespace {

/// Without shuffles, this many threads each go through a run of the values.
constexpr int max_runs = 16;

Id shuffle(Builder& b, Id value, Id lane) {
  return b.append({.op = Op::shuffle, .type = b.type_of(value), .operands = {value, lane}});
}

Id modulo(Builder& b, Id value, int power_of_two) {
  return b.both(value, b.like(value, power_of_two - 1));
}

Id quotient(Builder& b, Id value, int divisor) {
  return b.apply(Op::divide, {value, b.like(value, divisor)});
}

}  // namespace

Id Collectives::declare(Builder& b, Scalar type, int count) {
  Id array = Id::none;
  b.inside(declarations, [&] {
    array = b.append(
        {.op = Op::on_chip_array, .type = type, .operands = {b.i64(count)}, .name = "traded"});
  });
  return array;
}

Id Collectives::reused(Builder& b, Scalar type, int count) {
  Id& array = reused_[{type, count}];
  return array != Id::none ? array : array = declare(b, type, count);
}

void Collectives::on_first(Builder& b, const Builder::Body& body) const {
  if (size_ == 1) return body();
  b.branch(b.equal(thread_, b.like(thread_, 0)), body);
}

Id Collectives::from_first(Builder& b, const std::function<Id()>& body, int threads) {
  if (size_ == 1) return body();
  const Id zero = b.like(thread_, 0);
  Id cell = Id::none;
  b.branch(b.less(thread_, b.like(thread_, threads)), [&] {
    const Id value = body();
    cell = declare(b, b.type_of(value), threads);
    b.store_at(cell, value, thread_);
  });
  return b.load_at(cell, zero);
}

Id Collectives::any(Builder& b, Id condition) {
  if (size_ == 1) return condition;
  if (target_.has_barrier_votes())
    return b.append({.op = Op::barrier_vote, .operands = {condition}});
  const Id zero = b.like(thread_, 0);
  if (flag_ == Id::none) {
    flag_ = declare(b, Scalar::i32, 1);
    b.inside(declarations, [&] { on_first(b, [&] { b.store_at(flag_, zero, zero); }); });
  }
  b.branch(condition, [&] {
    b.append({.op = Op::atomic,
              .type = Scalar::i32,
              .operands = {flag_, b.like(zero, 1), zero},
              .combine = Op::bit_or});
  });
  return b.not_equal(b.load_at(flag_, zero), zero);
}

Id Collectives::butterfly(Builder& b, Op combine, Id value, int width) const {
  const Id lane = modulo(b, thread_, target_.warp);
  for (int step = 1; step < width; step *= 2) {
    const Id partner = b.apply(Op::bit_xor, {lane, b.like(lane, step)});
    value = b.apply(combine, {value, shuffle(b, value, partner)});
  }
  return value;
}

Id Collectives::running_sums(Builder& b, Id value, int width) const {
  const Id lane = modulo(b, thread_, target_.warp);
  for (int step = 1; step < width; step *= 2) {
    const Id earlier = shuffle(b, value, b.subtract(lane, b.like(lane, step)));
    value = b.select(b.less(lane, b.like(lane, step)), value, b.add(value, earlier));
  }
  return value;
}

Id Collectives::across_warps(Builder& b, Id value) {
  const int warps = size_ / target_.warp;
  const Id totals = declare(b, b.type_of(value), warps);
  b.branch(b.equal(modulo(b, thread_, target_.warp), b.like(thread_, target_.warp - 1)),
           [&] { b.store_at(totals, value, quotient(b, thread_, target_.warp)); });
  return b.load_at(totals, modulo(b, thread_, warps));
}

Id Collectives::total(Builder& b, Op combine, Id value) {
  if (size_ == 1) return value;
  const Scalar type = b.type_of(value);
  if (has_shuffles()) {
    value = butterfly(b, combine, value, target_.warp);
    if (size_ == target_.warp) return value;
    return butterfly(b, combine, across_warps(b, value), size_ / target_.warp);
  }
  const int runs = std::min(max_runs, size_);
  // One more place than it needs keeps the two arrays apart when a group is small.
  const Id all = reused(b, type, size_ + 1);
  const Id some = reused(b, type, runs);
  const auto joined = [&](Id array, Id first, int count, int step) {
    const Id sum = b.variable(b.constant(type, identity(combine, type)), "total");
    b.stride(first, b.like(first, count), b.like(first, step),
             [&](Id index) { b.update_in_order(combine, sum, b.load_at(array, index)); });
    return b.load(sum);
  };
  b.store_at(all, value, thread_);
  b.branch(b.less(thread_, b.like(thread_, runs)),
           [&] { b.store_at(some, joined(all, thread_, size_, runs), thread_); });
  return joined(some, b.like(thread_, 0), runs, 1);
}

Collectives::Scan Collectives::scan(Builder& b, Id integer) {
  const Scalar type = b.type_of(integer);
  const Id zero = b.constant(type, 0);
  if (size_ == 1) return {zero, integer};
  if (has_shuffles()) {
    const Id in_warp = running_sums(b, integer, target_.warp);
    const int warps = size_ / target_.warp;
    const Id before = b.subtract(in_warp, integer);
    if (warps == 1) return {before, shuffle(b, in_warp, b.like(thread_, target_.warp - 1))};
    const Id each = across_warps(b, in_warp);
    const Id sums = running_sums(b, each, warps);
    const Id base = shuffle(b, b.subtract(sums, each), quotient(b, thread_, target_.warp));
    return {b.add(base, before), shuffle(b, sums, b.like(thread_, warps - 1))};
  }
  const int runs = std::min(max_runs, size_);
  const Id length = b.like(thread_, size_ / runs);
  const Id all = reused(b, type, size_ + 1);
  const Id some = reused(b, type, runs);
  b.store_at(all, integer, thread_);
  b.branch(b.less(thread_, b.like(thread_, runs)), [&] {
    const Id sum = b.variable(zero, "sum");
    const Id first = b.multiply(thread_, length);
    b.counted(first, b.add(first, length), [&](Id index) {
      const Id value = b.load_at(all, index);
      b.store_at(all, b.load(sum), index);
      b.update_in_order(Op::add, sum, value);
    });
    b.store_at(some, b.load(sum), thread_);
  });
  const Id before = b.variable(b.load_at(all, thread_), "before");
  const Id sum = b.variable(zero, "total");
  const Id own_run = b.apply(Op::divide, {thread_, length});
  b.counted(b.like(thread_, 0), b.like(thread_, runs), [&](Id run) {
    const Id value = b.load_at(some, run);
    b.update_in_order(Op::add, sum, value);
    b.update_in_order(Op::add, before, b.select(b.less(run, own_run), value, zero));
  });
  return {b.load(before), b.load(sum)};
}

}  // namespace treadle::passes
