#include "passes/legalise.hpp"

#include <cmath>

#include "analysis/ranges.hpp"
#include "ir/traverse.hpp"
#include "passes/packed_bytes.hpp"

namespace treadle::passes {
namespace {

using namespace ir;
using analysis::Range;

bool is_narrow(Scalar type) { return is_integer(type) && size_of(type) < 4; }
Scalar in_register(Scalar type) {
  return is_narrow(type) ? integer_type(32, is_signed(type)) : type;
}

class Legaliser {
 public:
  Legaliser(Function& function, const Target& target) : function_(function), target_(target) {
    analysis::Ranges ranges(function);
    walk(function, function.body, [&](Id id, const Node& node) {
      Before& before = before_[id];
      before.may_wrap = ranges.may_wrap(id);
      if (node.operands.empty()) return;
      before.source = function[node.operands[0]].type;
      before.first_operand = ranges[node.operands[0]];
      before.last_operand = ranges[node.operands.back()];
    });
  }

  Id rule(Builder& b, Id id, Node& node) {
    for (Id& operand : node.operands) {
      const Node& value = function_[operand];
      if (value.op == Op::constant) operand = b.constant(in_register(value.type), value.number);
    }
    if (node.is_array()) return id;
    const Scalar type = node.type;
    node.type = in_register(type);
    if (node.is_access()) return access(b, id, node);
    if (node.op == Op::select) return choice(b, id, node);
    if (!is_arithmetic(node.op)) return id;
    if (node.op >= Op::dot_bytes && node.op <= Op::permute_bytes)
      return target_.has_packed_bytes() ? id : expand_packed_bytes(b, node);
    const Before& before = before_[id];
    if (node.op == Op::convert || node.op == Op::bitcast) return conversion(b, node, type, before);
    if (before.source == Scalar::boolean) return logic(b, id, node);
    if (is_float(before.source)) {
      return node.op == Op::min || node.op == Op::max ? extreme(b, id, node) : id;
    }
    if (node.op == Op::in_range) {
      const Scalar plain = integer_type(width_of(in_register(before.source)), false);
      return b.less(b.convert(plain, node.operands[0]), b.convert(plain, node.operands[1]));
    }
    if (multiplies_halves(node, before)) return b.apply(Op::multiply_halves, node.operands);
    return type == Scalar::boolean ? id : integer(b, id, node, type, before);
  }

 private:
  /// What was known about a node before any was changed.
  struct Before {
    Scalar source = Scalar::boolean;
    bool may_wrap = false;
    Range first_operand;
    Range last_operand;
  };

  /// SIMD units multiply 32 bits into 64 in one step, and 64 bits in several.
  bool multiplies_halves(const Node& node, const Before& before) const {
    const auto is_half = [](Range range) {
      return range.within(Range::of(Scalar::u32)) && range.high > UINT16_MAX;
    };
    return node.op == Op::multiply && node.type == Scalar::u64 && !target_.has_groups() &&
           is_half(before.first_operand) && is_half(before.last_operand);
  }

  static Id low_bits(Builder& b, Id value, int width) {
    return b.both(value, b.like(value, (std::int64_t{1} << width) - 1));
  }
  static Id shift(Builder& b, Op op, Id value, int count) {
    return b.apply(op, {value, b.like(value, count)});
  }

  /// Extends the low bits of a register as `type` does.
  static Id wrapped(Builder& b, Id value, Scalar type) {
    if (!is_narrow(type)) return value;
    if (is_unsigned(type)) return low_bits(b, value, width_of(type));
    const int spare = 32 - width_of(type);
    return shift(b, Op::shift_right, shift(b, Op::shift_left, value, spare), spare);
  }

  /// What `wrapped` was given to extend as a signed `type`, or else `value`.
  Id unwrapped(Id value, Scalar type) const {
    const auto shifts = [&](Id id, Op op) {
      return function_[id].op == op &&
             function_.constant_bits(function_[id].operands[1]) == Bits(32 - width_of(type));
    };
    if (!shifts(value, Op::shift_right)) return value;
    const Id raised = function_[value].operands[0];
    return shifts(raised, Op::shift_left) ? function_[raised].operands[0] : value;
  }

  /// An array of bools holds bytes, and a store into narrow elements cuts the value itself.
  Id access(Builder& b, Id id, Node& node) {
    const Node& storage = function_[node.operands[0]];
    if (node.op == Op::store && storage.is_array() && is_narrow(storage.type))
      node.operands[1] = unwrapped(node.operands[1], storage.type);
    if (node.type != Scalar::boolean || !function_[node.operands[0]].is_array()) return id;
    node.type = Scalar::u32;
    const Id zero = b.constant(Scalar::u32, 0);
    if (node.op == Op::load) return b.not_equal(b.append(node), zero);
    node.operands[1] = b.select(node.operands[1], b.constant(Scalar::u32, 1), zero);
    return id;
  }

  /// The 64-bit integer whose low half `value` is, if it is one.
  Id whole_of(Id value) const {
    const Node& half = function_[value];
    if (half.op != Op::convert || half.type != Scalar::u32) return Id::none;
    const Scalar source = function_[half.operands[0]].type;
    return is_integer(source) && size_of(source) == 8 ? half.operands[0] : Id::none;
  }

  Id conversion(Builder& b, const Node& node, Scalar type, const Before& before) const {
    const Id value = node.operands[0];
    // A mask costs SIMD lanes less than packing them and spreading them again.
    if (!target_.has_groups() && is_integer(type) && size_of(type) == 8) {
      if (const Id whole = whole_of(value); whole != Id::none)
        return low_bits(b, b.convert(type, whole), 32);
    }
    if (type == Scalar::boolean) return b.not_equal(value, b.like(value, 0));
    if (before.source == Scalar::boolean) {
      return b.select(value, b.number(node.type, 1), b.number(node.type, 0));
    }
    // Only AVX-512 makes floats of other integers in one step.
    if (is_float(type) && !is_float(before.source) && node.op == Op::convert &&
        !target_.has_groups() && before.last_operand.within(Range::of(Scalar::i32))) {
      return b.convert(type, b.convert(Scalar::i32, value));
    }
    if (!is_float(before.source)) {
      const Id converted = b.pure(is_float(type) ? node.op : Op::convert, node.type, {value});
      const bool fits = is_float(type) || before.last_operand.within(Range::of(type));
      return fits ? converted : wrapped(b, converted, type);
    }
    if (!is_narrow(type)) return b.pure(node.op, type, {value});
    const Id whole = b.convert(Scalar::i32, value);
    return b.convert(node.type, b.min(b.max(whole, b.constant(Scalar::i32, lowest(type))),
                                      b.constant(Scalar::i32, highest(type))));
  }

  static Id logic(Builder& b, Id id, const Node& node) {
    const Id x = node.operands[0];
    const Id y = node.operands.back();
    switch (node.op) {
      case Op::equal: return b.invert(b.apply(Op::bit_xor, {x, y}));
      case Op::not_equal: return b.apply(Op::bit_xor, {x, y});
      case Op::less: return b.both(b.invert(x), y);
      case Op::less_equal: return b.either(b.invert(x), y);
      case Op::min: return b.both(x, y);
      case Op::max: return b.either(x, y);
      default: return id;
    }
  }

  /// A CPU chooses the lesser or the greater of two floats in one step.
  Id choice(Builder& b, Id id, const Node& node) const {
    const Node& condition = function_[node.operands[0]];
    if (target_.has_groups() || !is_float(node.type) || condition.op != Op::less) return id;
    const Ids arms{node.operands[1], node.operands[2]};
    if (condition.operands == arms) return b.apply(Op::ordered_min, arms);
    return condition.operands == Ids{arms[1], arms[0]} ? b.apply(Op::ordered_max, arms) : id;
  }

  Id extreme(Builder& b, Id id, const Node& node) const {
    if (target_.has_exact_min() || (node.is_fast && target_.has_groups())) return id;
    const bool is_min = node.op == Op::min;
    const bool starts_constant = function_[node.operands[0]].op == Op::constant;
    const Id x = node.operands[starts_constant ? 1 : 0];
    const Id y = node.operands[starts_constant ? 0 : 1];
    // This gives `y` when either is NaN, and when they are equal.
    Id result = b.apply(is_min ? Op::ordered_min : Op::ordered_max, {x, y});
    result = b.select(b.equal(y, y), result, x);
    const Id losing_zero = b.real(node.type, is_min ? 0.0 : -0.0);
    if (node.is_fast || (function_[y].op == Op::constant && y != losing_zero)) return result;
    const Scalar bits = integer_type(width_of(node.type), false);
    const Id merged =
        b.apply(is_min ? Op::bit_or : Op::bit_and, {b.bitcast(bits, x), b.bitcast(bits, y)});
    return b.select(b.equal(x, y), b.bitcast(node.type, merged), result);
  }

  static Id quotient(Builder& b, const Node& node, Scalar type, const Range& divisors) {
    const Id dividend = node.operands[0];
    const Id divisor = node.operands[1];
    const auto is = [&](std::int64_t value) {
      const bool may_be = divisors.low <= value && value <= divisors.high;
      return may_be ? b.equal(divisor, b.like(divisor, value)) : b.boolean(false);
    };
    const Id negates = is(-1);
    const Id safe = b.select(b.either(is(0), negates), b.like(divisor, 1), divisor);
    const Id result = b.apply(node.op, {dividend, safe});
    if (node.op == Op::remainder) return result;
    return b.select(negates, wrapped(b, b.apply(Op::negate, {dividend}), type), result);
  }

  static Id integer(Builder& b, Id id, Node& node, Scalar type, const Before& before) {
    const int width = width_of(type);
    const Id x = node.operands[0];
    Id& y = node.operands.back();
    switch (node.op) {
      case Op::shift_left:
      case Op::shift_right:
        if (!before.last_operand.within({0, width - 1})) y = b.both(y, b.like(y, width - 1));
        [[fallthrough]];
      case Op::add:
      case Op::subtract:
      case Op::multiply:
      case Op::negate:
        node.is_lossless = node.is_lossless || !before.may_wrap;
        return is_narrow(type) && before.may_wrap
                   ? wrapped(b, b.apply(node.op, node.operands), type)
                   : id;
      case Op::divide:
      case Op::remainder: return quotient(b, node, type, before.last_operand);
      case Op::abs:
        return is_unsigned(type) ? x : wrapped(b, b.max(x, b.apply(Op::negate, {x})), type);
      default: return is_narrow(type) ? narrow_bits(b, id, node, type) : id;
    }
  }

  static Id narrow_bits(Builder& b, Id id, const Node& node, Scalar type) {
    const int width = width_of(type);
    const Id x = node.operands[0];
    const Id y = node.operands.back();
    switch (node.op) {
      case Op::bit_not: return is_signed(type) ? id : wrapped(b, b.invert(x), type);
      case Op::count_ones: return b.apply(node.op, {low_bits(b, x, width)});
      case Op::leading_zeros:
        return b.subtract(b.apply(node.op, {low_bits(b, x, width)}), b.like(x, 32 - width));
      case Op::multiply_high: return shift(b, Op::shift_right, b.multiply(x, y), width);
      case Op::rotate_left: {
        const Id moved =
            b.apply(Op::shift_left, {low_bits(b, x, width), b.both(y, b.like(y, width - 1))});
        return wrapped(b, b.either(moved, shift(b, Op::shift_right, moved, width)), type);
      }
      default: return id;
    }
  }

  Function& function_;
  const Target& target_;
  SideTable<Before> before_;
};

}  // namespace

void legalise(Function& function, const Target& target) {
  Legaliser legaliser(function, target);
  rewrite(function, [&](Builder& b, Id id, Node& node) { return legaliser.rule(b, id, node); });
}

}  // namespace treadle::passes
