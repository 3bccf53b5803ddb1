#include "analysis/ranges.hpp"

#include <algorithm>

#include "base/buffer.hpp"
#include "base/launch.hpp"
#include "ir/traverse.hpp"

namespace treadle::analysis {
namespace {

using ir::Op;
using Wide = __int128;

/// Beyond every type's range, and small enough to add to itself.
constexpr Wide vast = Wide{1} << 100;

Wide times(Wide a, Wide b) {
  Wide product = 0;
  if (__builtin_mul_overflow(a, b, &product)) return (a < 0) == (b < 0) ? vast : -vast;
  return std::clamp(product, -vast, vast);
}

Range product(const Range& a, const Range& b) {
  const auto [low, high] = std::minmax(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

Wide magnitude(const Range& range) { return std::max(-range.low, range.high); }

}  // namespace

Range Range::of(Scalar type) {
  if (is_signed(type)) return {from_bits<std::int64_t>(lowest(type)), highest(type)};
  return {0, highest(type)};
}

Ranges& Ranges::freeze() {
  ir::walk(function_, function_.body, [&](ir::Id id, const ir::Node&) { fact(id); });
  return *this;
}

const Ranges::Fact& Ranges::fact(ir::Id id) {
  // Operands first, without recursion: a chain of sums can be very long.
  for (ir::Ids pending{id}; !facts_[id].is_known;) {
    const ir::Id next = pending.back();
    const ir::Node& node = function_[next];
    const std::size_t waiting = pending.size();
    for (const ir::Id operand : node.operands) {
      if (!facts_[operand].is_known) pending.push_back(operand);
    }
    if (pending.size() > waiting) continue;
    pending.pop_back();
    const Range limits = Range::of(node.type);
    const Range range = is_float(node.type) ? limits : unbounded(node);
    const bool may_wrap = !range.within(limits);
    facts_[next] = {may_wrap ? limits : range, may_wrap && !node.is_lossless, true};
  }
  return facts_[id];
}

Range Ranges::unbounded(const ir::Node& node) {
  const Range limits = Range::of(node.type);
  const auto operand = [&](std::size_t i) {
    return i < node.operands.size() ? facts_[node.operands[i]].range : limits;
  };
  const Range a = operand(0);
  const Range b = operand(1);
  const bool shifts_by_constant = b.low == b.high && b.low >= 0 && b.low < width_of(node.type);
  switch (node.op) {
    case Op::constant: {
      const Wide value =
          is_signed(node.type) ? Wide{from_bits<std::int64_t>(node.number)} : Wide{node.number};
      return {value, value};
    }
    case Op::parameter: {
      const Wide limit = node.is_small ? small_limit - 1 : node.is_extent ? max_elements : vast;
      return {node.is_extent ? 0 : std::max(limits.low, -limit), std::min(limits.high, limit)};
    }
    case Op::load: return Range::of(function_[node.operands[0]].type);
    case Op::index: return {a.low, std::max(a.low, b.high - 1)};
    case Op::add: return {a.low + b.low, a.high + b.high};
    case Op::subtract: return {a.low - b.high, a.high - b.low};
    case Op::negate: return {-a.high, -a.low};
    case Op::abs: return {0, magnitude(a)};
    case Op::multiply: return product(a, b);
    case Op::divide:
      if (b.low > 0)
        return {std::min(a.low / b.low, a.low / b.high), std::max(a.high / b.low, a.high / b.high)};
      if (b.low == 0) return {std::min<Wide>(a.low, 0), std::max<Wide>(a.high, 0)};
      return {-magnitude(a), magnitude(a)};
    case Op::remainder: {
      const Wide most = std::max<Wide>(magnitude(b) - 1, 0);
      return {std::clamp<Wide>(a.low, -most, 0), std::clamp<Wide>(a.high, 0, most)};
    }
    case Op::min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::select: return {std::min(b.low, operand(2).low), std::max(b.high, operand(2).high)};
    case Op::bit_and:
      if (a.low < 0 && b.low < 0) return limits;
      return {0, std::min(a.low < 0 ? b.high : a.high, b.low < 0 ? a.high : b.high)};
    case Op::bit_or:
    case Op::bit_xor:
      return a.low >= 0 && b.low >= 0 ? Range{0, std::min(a.high + b.high, limits.high)} : limits;
    case Op::shift_left:
      return shifts_by_constant ? product(a, {Wide{1} << b.low, Wide{1} << b.low})
                                : Range{-vast, vast};
    case Op::shift_right:
      if (shifts_by_constant) return {a.low >> b.low, a.high >> b.low};
      return {std::min<Wide>(a.low, 0), std::max<Wide>(a.high, 0)};
    case Op::count_ones:
    case Op::leading_zeros: return {0, width_of(node.type)};
    case Op::convert:
      return is_float(function_[node.operands[0]].type) || node.type == Scalar::boolean ? limits
                                                                                        : a;
    default: return limits;
  }
}

}  // namespace treadle::analysis
