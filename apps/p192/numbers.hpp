// Batches of wide integers, from hexadecimal text and back.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "treadle/value.hpp"

namespace treadle::p192 {

constexpr std::size_t limbs = 6;
constexpr std::size_t max_file_bytes = std::size_t{1} << 30;

/// Twice as wide as an element of the field, with the lowest limb first.
using Number = std::array<std::uint32_t, 2 * limbs>;

/// Throws an Error, without a place, unless it is hexadecimal and fits `width` limbs.
Number parse_hex(std::string_view text, std::size_t width = limbs);
/// The 48 digits of an element of the field.
std::string hex_of(const Number& number);

/// The rows of a file, which all have as many numbers.
struct Batch {
  std::vector<std::vector<Number>> columns;
  std::vector<std::size_t> lines;
};

/// Each number fits `width` limbs.
Batch read_batch(const std::string& path, std::size_t width);

/// An array of `width` rows, with a column for each number.
Value limb_major(const std::vector<Number>& numbers, std::size_t width = limbs);
/// The numbers in each six rows of such an array.
std::vector<std::vector<Number>> columns_of(const Value& array);

}  // namespace treadle::p192
