// One representation for every scalar, shared by the compiler, the interpreter and the runtime.
#pragma once

#include <bit>
#include <string>

#include "treadle/scalar.hpp"

namespace treadle {

/// An integer extended to 64 bits by its own signedness, or a float's bit pattern.
using Bits = std::uint64_t;

template <class T>
constexpr Bits to_bits(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<std::uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<Bits>(value);
  } else {
    return static_cast<Bits>(value);
  }
}

template <class T>
constexpr T from_bits(Bits bits) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

constexpr int width_of(Scalar type) { return static_cast<int>(size_of(type)) * 8; }

/// Keeps the low bits that `type` has.
constexpr Bits wrap(Scalar type, Bits bits) {
  return visit_scalar(type, [&](auto zero) { return to_bits(from_bits<decltype(zero)>(bits)); });
}

Scalar integer_type(int width, bool has_sign);
/// Whether every value of `from` is one of `to`, both being integers or the same type.
bool widens_to(Scalar from, Scalar to);
/// The ends of an integer type's range; for a float, the infinities.
Bits lowest(Scalar type);
Bits highest(Scalar type);

Bits read_element(Scalar type, const void* elements, std::size_t index);
void write_element(Scalar type, void* elements, std::size_t index, Bits bits);

/// The nearest `double`.
inline double real_of(Scalar type, Bits bits) {
  return visit_scalar(
      type, [&](auto zero) { return static_cast<double>(from_bits<decltype(zero)>(bits)); });
}

/// The shortest text that reads back as the same value.
std::string format_bits(Scalar type, Bits bits);

}  // namespace treadle
