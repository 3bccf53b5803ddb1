#include "ir/op.hpp"

#include <cmath>
#include <limits>
#include <stdexcept>

namespace treadle::ir {
namespace {

template <class T>
Bits compare(Op op, T a, T b) {
  switch (op) {
    case Op::equal: return a == b;
    case Op::not_equal: return a != b;
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    default: return static_cast<Bits>(a >= T{} && a < b);
  }
}

template <class T>
T float_value(Op op, T a, T b, T c) {
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::remainder: return std::fmod(a, b);
    case Op::negate: return -a;
    case Op::abs: return std::fabs(a);
    case Op::min: return std::isnan(a) || b < a || (a == b && std::signbit(b)) ? b : a;
    case Op::max: return std::isnan(a) || b > a || (a == b && !std::signbit(b)) ? b : a;
    case Op::ordered_min: return a < b ? a : b;
    case Op::ordered_max: return a > b ? a : b;
    case Op::sqrt:
    case Op::rough_sqrt: return std::sqrt(a);
    case Op::fma: return std::fma(a, b, c);
    case Op::floor: return std::floor(a);
    case Op::ceil: return std::ceil(a);
    case Op::round: return std::nearbyint(a);
    case Op::trunc: return std::trunc(a);
    case Op::rough_log2: return std::log2(a);
    case Op::rough_exp2: return std::exp2(a);
    case Op::rough_sin: return std::sin(a);
    case Op::rough_cos: return std::cos(a);
    case Op::rough_rsqrt: return 1 / std::sqrt(a);
    case Op::rough_reciprocal: return 1 / a;
    default: throw std::logic_error("not an operation on floats");
  }
}

Bits bytes_value(Op op, bool has_sign, Bits a, Bits b, Bits c) {
  const auto byte = [&](Bits word, Bits number) {
    return wrap(has_sign ? Scalar::i8 : Scalar::u8, word >> 8 * number);
  };
  Bits result = op == Op::dot_bytes ? c : 0;
  for (int i = 0; i < 4; ++i) {
    const Bits x = byte(a, i);
    const Bits y = byte(b, i);
    result += op == Op::dot_bytes        ? x * y
              : op == Op::abs_diff_bytes ? (x < y ? y - x : x - y) << 8 * i
                                         : byte(b << 32 | a, c >> 4 * i & 7) << 8 * i;
  }
  return result;
}

/// Computed in 64 bits; the caller keeps the low ones.
Bits integer_value(Op op, Scalar type, Bits a, Bits b, Bits c) {
  const int width = width_of(type);
  const bool has_sign = is_signed(type);
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  const Bits field = a & (~Bits{0} >> (64 - width));
  const int count = static_cast<int>(b & (width - 1));
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide:
      if (b == 0) return a;
      return !has_sign ? a / b : signed_b == -1 ? -a : signed_a / signed_b;
    case Op::remainder:
      if (b == 0) return 0;
      return !has_sign ? a % b : signed_b == -1 ? 0 : signed_a % signed_b;
    case Op::negate: return -a;
    case Op::abs: return has_sign && signed_a < 0 ? -a : a;
    case Op::min: return (has_sign ? signed_a < signed_b : a < b) ? a : b;
    case Op::max: return (has_sign ? signed_a < signed_b : a < b) ? b : a;
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::bit_not: return type == Scalar::boolean ? a ^ 1 : ~a;
    case Op::shift_left: return a << count;
    case Op::shift_right: return has_sign ? signed_a >> count : a >> count;
    case Op::rotate_left: return count == 0 ? a : field << count | field >> (width - count);
    case Op::count_ones: return std::popcount(field);
    case Op::leading_zeros: return std::countl_zero(field) - (64 - width);
    case Op::multiply_high:
      return has_sign ? static_cast<Bits>(static_cast<__int128>(signed_a) * signed_b >> width)
                      : static_cast<Bits>(static_cast<unsigned __int128>(a) * b >> width);
    case Op::multiply_halves: return (a & UINT32_MAX) * (b & UINT32_MAX);
    case Op::dot_bytes:
    case Op::abs_diff_bytes:
    case Op::permute_bytes: return bytes_value(op, has_sign, a, b, c);
    default: throw std::logic_error("not an operation on integers");
  }
}

template <class To, class From>
To converted(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> &&
                !std::is_same_v<To, bool>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(value);
}

}  // namespace

Bits evaluate(Op op, Scalar result, Scalar source, const Bits* operands) {
  if (op == Op::select) return operands[0] != 0 ? operands[1] : operands[2];
  if (op == Op::bitcast) return wrap(result, operands[0]);
  const int arity = info(op).arity;
  const Bits second = arity > 1 ? operands[1] : 0;
  const Bits third = arity > 2 ? operands[2] : 0;
  return visit_scalar(source, [&](auto zero) {
    using T = decltype(zero);
    const T first = from_bits<T>(operands[0]);
    if (op == Op::convert) {
      return visit_scalar(result, [&](auto to) { return to_bits(converted<decltype(to)>(first)); });
    }
    if (info(op).typing == Typing::compares) return compare(op, first, from_bits<T>(second));
    if constexpr (std::is_floating_point_v<T>) {
      return to_bits(float_value(op, first, from_bits<T>(second), from_bits<T>(third)));
    } else {
      return to_bits(from_bits<T>(integer_value(op, source, operands[0], second, third)));
    }
  });
}

Bits identity(Op combine, Scalar type) {
  const Bits one = 1;
  switch (combine) {
    case Op::multiply: return evaluate(Op::convert, type, Scalar::i64, &one);
    case Op::min: return highest(type);
    case Op::max: return lowest(type);
    case Op::bit_and: return wrap(type, ~Bits{0});
    default: return 0;
  }
}

}  // namespace treadle::ir
