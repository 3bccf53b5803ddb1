#include "p192/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "formats/gzip.hpp"
#include "formats/numbers.hpp"
#include "formats/table.hpp"
#include "treadle/error.hpp"

namespace treadle::p192 {
namespace {

constexpr std::size_t limb_digits = 8;

bool is_hex(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
}

/// Unlike a name, so that a mistyped number is refused and not dropped as a heading.
bool is_meant_as_number(std::string_view cell) {
  // Signs, quotes and brackets, as in `-0x5` or `['0x5'`.
  const std::size_t marks = std::min(cell.find_first_not_of("+-'\"([{$"), cell.size());
  cell.remove_prefix(marks);
  if (marks > 0 && is_hex(cell)) return true;
  const auto digits = std::ranges::count_if(cell, [](char c) { return is_hex({&c, 1}); });
  return (!cell.empty() && cell[0] >= '0' && cell[0] <= '9') ||
         (cell.size() >= limb_digits && digits + 1 >= std::ssize(cell));
}

bool is_heading(const formats::Row& row, const std::string& path) {
  if (std::ranges::any_of(row.cells, is_meant_as_number)) return false;
  if (std::ranges::all_of(row.cells, is_hex)) {
    formats::refuse_row(path, row.line,
                        "this could be a header or hexadecimal numbers; put `#` before a header, "
                        "or `0x` before a number");
  }
  return true;
}

}  // namespace

Number parse_hex(std::string_view text, std::size_t width) {
  std::string_view digits = text;
  if (digits.starts_with("0x") || digits.starts_with("0X")) digits.remove_prefix(2);
  if (!is_hex(digits))
    throw Error(fmt::format("{} is not a hexadecimal number", formats::quote(text)));
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  if (digits.size() > width * limb_digits)
    throw Error(fmt::format("{} has more than {} bits", formats::quote(text), 32 * width));
  Number number{};
  for (std::size_t limb = 0; !digits.empty(); ++limb) {
    const std::size_t count = std::min(digits.size(), limb_digits);
    std::from_chars(digits.end() - count, digits.end(), number[limb], 16);
    digits.remove_suffix(count);
  }
  return number;
}

std::string hex_of(const Number& number) {
  return fmt::format("{:08x}", fmt::join(number.rend() - limbs, number.rend(), ""));
}

Batch read_batch(const std::string& path, std::size_t width) {
  const std::string text = formats::read_unpacked(path, max_file_bytes);
  Batch batch;
  for (const formats::Row& row : formats::split_table(text, path).rows) {
    if (row.is_comment || (batch.lines.empty() && is_heading(row, path))) continue;
    if (batch.lines.empty()) batch.columns.resize(row.cells.size());
    try {
      if (row.cells.size() != batch.columns.size()) {
        throw Error(fmt::format("line {1} has {2} numbers, and this has {0}", row.cells.size(),
                                batch.lines[0], batch.columns.size()));
      }
      for (std::size_t i = 0; i < row.cells.size(); ++i)
        batch.columns[i].push_back(parse_hex(row.cells[i], width));
    } catch (const Error& error) {
      formats::refuse_row(path, row.line, error.what());
    }
    batch.lines.push_back(row.line);
  }
  if (batch.lines.empty()) throw Error(fmt::format("{} holds no numbers", path));
  return batch;
}

Value limb_major(const std::vector<Number>& numbers, std::size_t width) {
  Value array = Value::zeros(Scalar::u32, {static_cast<std::int64_t>(width), std::ssize(numbers)});
  const std::span elements = array.mutable_elements<std::uint32_t>();
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    for (std::size_t limb = 0; limb < width; ++limb)
      elements[limb * numbers.size() + i] = numbers[i][limb];
  }
  return array;
}

std::vector<std::vector<Number>> columns_of(const Value& array) {
  const auto rows = static_cast<std::size_t>(array.shape()[0]);
  const auto count = static_cast<std::size_t>(array.shape()[1]);
  const std::span elements = array.elements<std::uint32_t>();
  std::vector columns(rows / limbs, std::vector<Number>(count));
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t row = 0; row < rows; ++row)
      columns[row / limbs][i][row % limbs] = elements[row * count + i];
  }
  return columns;
}

}  // namespace treadle::p192
