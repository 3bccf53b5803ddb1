#include "passes/bounds.hpp"

#include <algorithm>

namespace treadle::passes {
namespace {

using namespace ir;

constexpr std::int64_t useful_limit = std::int64_t{1} << 20;

/// Each end is an i64, or none.
struct Interval {
  Id low = Id::none;
  Id high = Id::none;
};

class Bounds {
 public:
  Bounds(Builder& builder, analysis::Ranges& ranges, const std::set<Id>& inside)
      : b_(builder), ranges_(ranges), invariants_(builder, inside) {}

  Interval of(Id id) {
    if (const auto known = intervals_.find(id); known != intervals_.end()) return known->second;
    if (!is_integer(b_.type_of(id))) return {};
    if (const Id value = invariants_.of(id); value != Id::none) {
      const Id wide = b_.convert(Scalar::i64, value);
      return intervals_[id] = {wide, wide};
    }
    Interval interval = width_of(b_.type_of(id)) >= 32 ? derived(b_[id]) : Interval();
    const analysis::Range range = ranges_[id];
    if (interval.low == Id::none && range.low >= -useful_limit) {
      interval.low = b_.i64(static_cast<std::int64_t>(range.low));
    }
    if (interval.high == Id::none && range.high <= useful_limit) {
      interval.high = b_.i64(static_cast<std::int64_t>(range.high));
    }
    return intervals_[id] = interval;
  }

 private:
  Id join(Op op, Id a, Id b) {
    return a == Id::none || b == Id::none ? Id::none : b_.apply(op, {a, b});
  }
  Id tighter(Op op, Id a, Id b) {
    return a == Id::none ? b : b == Id::none ? a : b_.apply(op, {a, b});
  }
  Id magnitude(const Interval& a) {
    return join(Op::max, a.high, join(Op::subtract, b_.i64(0), a.low));
  }
  Interval around_zero(Id reach) { return {join(Op::subtract, b_.i64(0), reach), reach}; }

  Interval derived(const Node& node) {
    if (node.op != Op::index && !is_arithmetic(node.op)) return {};
    const std::size_t first = node.op == Op::select ? 1 : 0;
    const Interval a = of(node.operands[first]);
    const Interval b = of(node.operands.back());
    switch (node.op) {
      case Op::index: return {a.low, join(Op::subtract, b.high, b_.i64(1))};
      case Op::convert: return a;
      case Op::add: return {join(Op::add, a.low, b.low), join(Op::add, a.high, b.high)};
      case Op::subtract:
        return {join(Op::subtract, a.low, b.high), join(Op::subtract, a.high, b.low)};
      case Op::min: return {join(Op::min, a.low, b.low), tighter(Op::min, a.high, b.high)};
      case Op::max: return {tighter(Op::max, a.low, b.low), join(Op::max, a.high, b.high)};
      case Op::select: return {join(Op::min, a.low, b.low), join(Op::max, a.high, b.high)};
      case Op::multiply: return around_zero(join(Op::multiply, magnitude(a), magnitude(b)));
      case Op::remainder: return around_zero(magnitude(b));
      case Op::abs:
      case Op::negate:
      case Op::shift_right:
      case Op::divide: return around_zero(magnitude(a));
      default: return {};
    }
  }

  Builder& b_;
  analysis::Ranges& ranges_;
  Invariants invariants_;
  std::map<Id, Interval> intervals_;
};

}  // namespace

Id Invariants::of(Id value) {
  if (!inside_.contains(value)) return value;
  if (const auto known = copies_.find(value); known != copies_.end()) return known->second;
  const Node& node = b_[value];
  if (!is_arithmetic(node.op) || is_rough(node.op)) return Id::none;
  Ids operands;
  for (const Id operand : node.operands) operands.push_back(of(operand));
  const bool varies = std::count(operands.begin(), operands.end(), Id::none) > 0;
  return copies_[value] = varies ? Id::none : b_.pure(node.op, node.type, operands);
}

Id upper_bound(Builder& builder, analysis::Ranges& ranges, const std::set<Id>& inside, Id value) {
  return Bounds(builder, ranges, inside).of(value).high;
}

}  // namespace treadle::passes
