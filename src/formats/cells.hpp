// What the cells of a table mean: which rows are headings, and how the numbers are written.
#pragma once

#include "formats/table.hpp"

namespace treadle::formats {

/// Whether `row` is a title or a header above data whose rows fill `width` cells. A row with a
/// mistyped or missing number is not, so that it is refused and not dropped.
bool is_heading(const Row& row, std::size_t width);

/// Whether a word of `cell` is a number, as in `about 1.5`, or is made of digits of full width.
bool mentions_number(std::string_view cell);

/// How many cells of `row` hold something.
std::size_t filled_cells(const Row& row);

/// The decimal mark of one table.
class Notation {
 public:
  /// Learns from a cell that is to be read as a number. All come before the first `plain`.
  void observe(std::string_view cell);
  bool has_decimal_comma() const { return has_decimal_comma_; }
  void expect_decimal_comma() { has_decimal_comma_ = true; }

  /// The cell as `parse_number` takes it. Throws an Error, without a place, if it has two meanings.
  std::string plain(std::string_view cell) const;

 private:
  /// Cells that show which marks are decimal, since they cannot be separating thousands.
  bool has_decimal_comma_ = false;
  bool has_decimal_point_ = false;
};

}  // namespace treadle::formats
