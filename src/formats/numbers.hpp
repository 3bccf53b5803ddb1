// Numbers from text: integers exactly, and floats with a single rounding.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bits.hpp"
#include "treadle/value.hpp"

namespace treadle::formats {

/// The user's text in backquotes for a message: cut short, and with no control characters.
std::string quote(std::string_view text);

/// ASCII letters in lower case; every other byte as it is.
std::string lower_case(std::string_view text);

/// Whether some scalar type has a value with this spelling, range aside.
bool is_number(std::string_view text);

/// The texts of the real and imaginary parts of `1.5-2i`, `(3+4j)`, `2i` or `7`, if it has such a
/// form.
std::optional<std::pair<std::string_view, std::string_view>> complex_parts(std::string_view text);

/// An integer may be spelled `1e6` or `2.0`, a float `nan` or `-inf`, and a bool `true` or `1`.
/// Gives nothing for a number that `type` cannot hold.
std::optional<Bits> try_number(std::string_view text, Scalar type);
/// The same, but throws an Error that gives the cause and leaves the place to the caller.
Bits parse_number(std::string_view text, Scalar type);

/// The shortest text that reads back as this element. A float has a point or an exponent, so that a
/// reader keeps its type and the sign of a zero.
std::string literal_of(const Value& array, std::size_t index);
/// The same for an element of a complex array, as in `1.0-2.5j` when `unit` is `j`.
std::string complex_literal_of(const Value& array, std::size_t index, char unit);

/// Collects the elements of an array from their texts. For a type parameter they have the type that
/// such literals have in a program: `i64`, `f64` or `bool`, or `u64` if only that holds them.
class Elements {
 public:
  explicit Elements(const Type& type);

  /// Throws as `parse_number` does.
  void append(std::string_view text);
  Value finish(Shape shape) const;

 private:
  std::optional<Scalar> scalar_;
  bool is_complex_;
  std::vector<Bits> numbers_;
  std::vector<std::string> untyped_;
};

}  // namespace treadle::formats
