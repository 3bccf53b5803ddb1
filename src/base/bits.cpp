#include "base/bits.hpp"

#include <fmt/core.h>

#include <limits>

namespace treadle {

Scalar integer_type(int width, bool has_sign) {
  const int first = static_cast<int>(has_sign ? Scalar::i8 : Scalar::u8);
  return static_cast<Scalar>(first + std::countr_zero(static_cast<unsigned>(width / 8)));
}

bool widens_to(Scalar from, Scalar to) {
  if (from == to) return true;
  return is_integer(from) && is_integer(to) && size_of(from) < size_of(to) &&
         (is_signed(to) || is_unsigned(from));
}

Bits lowest(Scalar type) {
  return visit_scalar(type, [](auto zero) {
    using Limits = std::numeric_limits<decltype(zero)>;
    return Limits::has_infinity ? to_bits(-Limits::infinity()) : to_bits(Limits::lowest());
  });
}

Bits highest(Scalar type) {
  return visit_scalar(type, [](auto zero) {
    using Limits = std::numeric_limits<decltype(zero)>;
    return to_bits(Limits::has_infinity ? Limits::infinity() : Limits::max());
  });
}

Bits read_element(Scalar type, const void* elements, std::size_t index) {
  return visit_scalar(type, [&](auto zero) {
    return to_bits(static_cast<const decltype(zero)*>(elements)[index]);
  });
}

void write_element(Scalar type, void* elements, std::size_t index, Bits bits) {
  visit_scalar(type, [&](auto zero) {
    static_cast<decltype(zero)*>(elements)[index] = from_bits<decltype(zero)>(bits);
  });
}

std::string format_bits(Scalar type, Bits bits) {
  const std::string text = visit_scalar(
      type, [&](auto zero) { return fmt::format("{}", from_bits<decltype(zero)>(bits)); });
  return text == "-nan" ? "nan" : text;
}

}  // namespace treadle
