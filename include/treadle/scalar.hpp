// The scalar types of the language.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

namespace treadle {

enum class Scalar : std::uint8_t { boolean, i8, i16, i32, i64, u8, u16, u32, u64, f32, f64 };

std::string_view name_of(Scalar type);
std::optional<Scalar> scalar_named(std::string_view name);

constexpr bool is_float(Scalar type) { return type >= Scalar::f32; }
constexpr bool is_signed(Scalar type) { return type >= Scalar::i8 && type <= Scalar::i64; }
constexpr bool is_unsigned(Scalar type) { return type >= Scalar::u8 && type <= Scalar::u64; }
constexpr bool is_integer(Scalar type) { return is_signed(type) || is_unsigned(type); }

/// Calls `action` with a zero of the C++ type that holds `type`.
template <class Action>
constexpr decltype(auto) visit_scalar(Scalar type, Action&& action) {
  switch (type) {
    case Scalar::boolean: return action(bool{});
    case Scalar::i8: return action(std::int8_t{});
    case Scalar::i16: return action(std::int16_t{});
    case Scalar::i32: return action(std::int32_t{});
    case Scalar::i64: return action(std::int64_t{});
    case Scalar::u8: return action(std::uint8_t{});
    case Scalar::u16: return action(std::uint16_t{});
    case Scalar::u32: return action(std::uint32_t{});
    case Scalar::u64: return action(std::uint64_t{});
    case Scalar::f32: return action(float{});
    case Scalar::f64: break;
  }
  return action(double{});
}

constexpr std::size_t size_of(Scalar type) {
  return visit_scalar(type, [](auto zero) { return sizeof(zero); });
}

template <class T>
constexpr Scalar scalar_of() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8);
  if (std::is_same_v<T, bool>) return Scalar::boolean;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Scalar::f32 : Scalar::f64;
  const int first = static_cast<int>(std::is_signed_v<T> ? Scalar::i8 : Scalar::u8);
  return static_cast<Scalar>(first + (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4));
}

}  // namespace treadle
