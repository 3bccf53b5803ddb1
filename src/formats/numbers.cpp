#include "formats/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

/// A finite number, exactly: `digits` times ten to the `exponent`.
struct Decimal {
  bool is_negative = false;
  std::string digits;  ///< with no zeros at either end, so empty for zero
  std::int64_t exponent = 0;
};

bool all_digits(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c >= '0' && c <= '9'; });
}

bool take_sign(std::string_view& text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  return is_negative;
}

std::optional<Decimal> decimal_of(std::string_view text) {
  Decimal number{take_sign(text)};
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    std::string_view power = text.substr(mark + 1);
    const bool is_negative = take_sign(power);
    if (power.empty() || !all_digits(power)) return std::nullopt;
    // A power too long to read leaves this bound in place.
    std::int32_t size = INT32_MAX;
    std::from_chars(power.begin(), power.end(), size);
    number.exponent = is_negative ? -size : size;
    text = text.substr(0, mark);
  }
  const std::size_t point = text.find('.');
  number.digits = text.substr(0, point);
  if (point != std::string_view::npos) {
    number.digits += text.substr(point + 1);
    number.exponent -= static_cast<std::int64_t>(text.size() - point - 1);
  }
  if (number.digits.empty() || !all_digits(number.digits)) return std::nullopt;
  for (; number.digits.ends_with('0'); ++number.exponent) number.digits.pop_back();
  number.digits.erase(0, number.digits.find_first_not_of('0'));
  if (number.digits.empty()) number.exponent = 0;
  return number;
}

std::optional<Bits> integer_of(std::string_view text, Scalar type) {
  const std::optional<Decimal> number = decimal_of(text);
  if (!number || number->exponent < 0) return std::nullopt;
  if (number->digits.empty()) return 0;
  const std::string_view digits = number->digits;
  Bits size = 0;
  if (std::from_chars(digits.begin(), digits.end(), size).ec != std::errc()) return std::nullopt;
  for (std::int64_t i = 0; i < number->exponent; ++i) {
    if (__builtin_mul_overflow(size, 10, &size)) return std::nullopt;
  }
  if (size > (number->is_negative ? -lowest(type) : highest(type))) return std::nullopt;
  return number->is_negative ? -size : size;
}

template <class Float>
std::optional<Bits> float_of(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Float value = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), value);
  if (end != text.end()) return std::nullopt;
  if (fault == std::errc()) return to_bits(value);
  // Too small a number rounds to zero; too large a one is refused.
  const std::optional<Decimal> number = decimal_of(text);
  if (!number || number->exponent + std::ssize(number->digits) > 0) return std::nullopt;
  return to_bits(number->is_negative ? -Float() : Float());
}

bool is_truth(std::string_view text) {
  const std::string word = lower_case(text);
  return word == "true" || word == "false";
}

std::string cause_of_refusal(std::string_view text, Scalar type) {
  if (type == Scalar::boolean) return "is not true or false";
  const std::optional<Decimal> number = decimal_of(text);
  if (!number && !float_of<double>(text)) {
    std::string pointed(text);
    std::replace(pointed.begin(), pointed.end(), ',', '.');
    return decimal_of(pointed) ? "is not a number; write a decimal point, and do not group digits"
                               : "is not a number";
  }
  if (is_float(type)) return fmt::format("is too large for {}", name_of(type));
  if (!number || number->exponent < 0) {
    return fmt::format("is not a whole number, as {} needs", name_of(type));
  }
  return fmt::format("is outside the range of {}, {} to {}", name_of(type),
                     format_bits(type, lowest(type)), format_bits(type, highest(type)));
}

Scalar literal_type(const std::vector<std::string>& texts) {
  if (texts.empty()) return Scalar::f64;
  if (is_truth(texts[0])) return Scalar::boolean;
  for (const Scalar type : {Scalar::i64, Scalar::u64}) {
    const auto fits = [&](const std::string& text) {
      return text.find_first_of(".eE") == std::string::npos && try_number(text, type);
    };
    if (std::all_of(texts.begin(), texts.end(), fits)) return type;
  }
  return Scalar::f64;
}

}  // namespace

std::string quote(std::string_view text) {
  constexpr std::size_t most_bytes = 60;
  std::size_t length = std::min(text.size(), most_bytes);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  std::string shown(text.substr(0, length));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
  return fmt::format("`{}{}`", shown, length < text.size() ? "..." : "");
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

bool is_number(std::string_view text) {
  return float_of<double>(text) || decimal_of(text) || is_truth(text);
}

std::optional<std::pair<std::string_view, std::string_view>> complex_parts(std::string_view text) {
  const auto is_real = [](std::string_view part) { return is_number(part) && !is_truth(part); };
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  if (is_real(text)) return {{text, "0"}};
  if (!text.ends_with('i') && !text.ends_with('j')) return std::nullopt;
  text.remove_suffix(1);
  if (is_real(text)) return {{"0", text}};
  // The sign between the parts is the last that belongs to no exponent.
  std::size_t sign = text.find_last_of("+-");
  if (sign == std::string_view::npos || sign == 0) return std::nullopt;
  if (text[sign - 1] == 'e' || text[sign - 1] == 'E') sign = text.find_last_of("+-", sign - 1);
  if (sign == std::string_view::npos) return std::nullopt;
  const std::string_view real = text.substr(0, sign);
  const std::string_view imaginary = text.substr(sign);
  // A spreadsheet leaves out a factor of 1.
  if (is_real(real) && imaginary.size() == 1) return {{real, imaginary == "-" ? "-1" : "1"}};
  if (is_real(real) && is_real(imaginary)) return {{real, imaginary}};
  return std::nullopt;
}

std::optional<Bits> try_number(std::string_view text, Scalar type) {
  if (type == Scalar::f32) return float_of<float>(text);
  if (type == Scalar::f64) return float_of<double>(text);
  if (type == Scalar::boolean && is_truth(text)) return lower_case(text) == "true";
  return integer_of(text, type);
}

Bits parse_number(std::string_view text, Scalar type) {
  if (const std::optional<Bits> number = try_number(text, type)) return *number;
  throw Error(fmt::format("{} {}", quote(text), cause_of_refusal(text, type)));
}

std::string literal_of(const Value& array, std::size_t index) {
  const Scalar type = array.scalar();
  const std::string text = format_bits(type, read_element(type, array.bytes(), index));
  return is_float(type) && text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string complex_literal_of(const Value& array, std::size_t index, char unit) {
  const std::string imaginary = literal_of(array, 2 * index + 1);
  return literal_of(array, 2 * index) + (imaginary[0] == '-' ? "" : "+") + imaginary + unit;
}

Elements::Elements(const Type& type) : is_complex_(type.is_complex()) {
  if (type.kind == Type::Kind::scalar || is_complex_) scalar_ = type.scalar;
}

void Elements::append(std::string_view text) {
  if (is_complex_) {
    const auto parts = complex_parts(text);
    if (!parts) throw Error(quote(text) + " is not a complex number, such as 1.5-2i");
    numbers_.push_back(parse_number(parts->first, *scalar_));
    numbers_.push_back(parse_number(parts->second, *scalar_));
    return;
  }
  if (scalar_) {
    numbers_.push_back(parse_number(text, *scalar_));
    return;
  }
  untyped_.emplace_back(text);
  parse_number(text, is_truth(untyped_[0]) ? Scalar::boolean : Scalar::f64);
}

Value Elements::finish(Shape shape) const {
  const Scalar type = scalar_ ? *scalar_ : literal_type(untyped_);
  if (is_complex_) shape.push_back(2);
  Value value = Value::zeros(type, std::move(shape));
  void* elements = value.mutable_bytes();
  for (std::size_t i = 0, count = value.count(); i < count; ++i) {
    write_element(type, elements, i, scalar_ ? numbers_.at(i) : parse_number(untyped_.at(i), type));
  }
  return is_complex_ ? Value::complex(value) : value;
}

}  // namespace treadle::formats
