#include "formats/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "formats/numbers.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view minus_sign = "\xE2\x88\x92";

std::string with_point(std::string_view cell) {
  std::string text(cell);
  std::replace(text.begin(), text.end(), ',', '.');
  if (text.starts_with(minus_sign)) text.replace(0, minus_sign.size(), "-");
  return text;
}

/// Whether the cell stands where a number was meant, though it may not be a valid one.
bool is_meant_as_number(std::string_view cell) {
  static constexpr std::array missing{"na", "n/a", "null", "none", "-", "?", "\"\""};
  if (is_number(cell) || complex_parts(cell) || cell.starts_with("#N/A")) return true;
  if (cell.starts_with('#') && cell.ends_with('!')) return true;
  if (std::count(missing.begin(), missing.end(), lower_case(cell)) > 0) return true;
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  const std::string lower = lower_case(cell);
  const auto first_letter = std::find_if(lower.begin(), lower.end(), is_letter);
  // A digit before any letter makes `$5` and `12 kg` numbers, and `x1` and `2024 results` words.
  return cell.find_first_of(digits) < static_cast<std::size_t>(first_letter - lower.begin()) &&
         std::count_if(lower.begin(), lower.end(), is_letter) <= 3;
}

/// Whether `mark` could be separating thousands, as in 1,234.
bool may_group(std::string_view cell, char mark) {
  cell.remove_prefix(std::min(cell.find_first_of(digits), cell.size()));
  const std::size_t place = cell.find_first_not_of(digits);
  return place <= 3 && cell[place] == mark && cell[0] != '0' && cell.size() == place + 4 &&
         cell.find_first_not_of(digits, place + 1) == std::string_view::npos;
}

bool has(std::string_view cell, char mark) { return cell.find(mark) != std::string_view::npos; }

}  // namespace

bool mentions_number(std::string_view cell) {
  while (!cell.empty()) {
    const std::string_view word = cell.substr(0, cell.find(' '));
    const bool is_full_width = word >= "０" && word.substr(0, 3) <= "９";
    if (is_full_width || is_number(with_point(word))) return true;
    cell.remove_prefix(std::min(word.size() + 1, cell.size()));
  }
  return false;
}

std::size_t filled_cells(const Row& row) {
  return row.cells.size() - std::count(row.cells.begin(), row.cells.end(), std::string_view());
}

bool is_heading(const Row& row, std::size_t width) {
  if (row.is_comment) return true;
  const auto first = std::find_if(row.cells.begin(), row.cells.end(),
                                  [](std::string_view cell) { return !cell.empty(); });
  if (is_meant_as_number(*first)) return false;
  // A title such as `Exported, 2024` may hold a number, but does not fill a row of data.
  return filled_cells(row) != width || std::none_of(first, row.cells.end(), is_meant_as_number);
}

void Notation::observe(std::string_view cell) {
  if (has(cell, ',') && is_number(with_point(cell))) has_decimal_comma_ |= !may_group(cell, ',');
  if (has(cell, '.') && !has(cell, ',')) has_decimal_point_ |= !may_group(cell, '.');
}

std::string Notation::plain(std::string_view cell) const {
  std::string text = with_point(cell);
  if (has(cell, ',') && !is_number(text)) {
    const bool has_digits = cell.find_first_of(digits) != std::string_view::npos;
    throw Error(fmt::format("{} is not a number{}", quote(cell),
                            has_digits ? "; save numbers without thousands separators" : ""));
  }
  const bool is_unclear = (may_group(cell, ',') && (has_decimal_point_ || !has_decimal_comma_)) ||
                          (may_group(cell, '.') && has_decimal_comma_);
  if (is_unclear) {
    throw Error(
        fmt::format("{} is ambiguous: its mark may be decimal or separate thousands; save "
                    "numbers with a decimal point and without thousands separators",
                    quote(cell)));
  }
  return text;
}

}  // namespace treadle::formats
