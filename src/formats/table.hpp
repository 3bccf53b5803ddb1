// Delimited text as spreadsheets and scripts save it, split into cells that are still text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace treadle::formats {

struct Row {
  std::size_t line = 0;
  bool is_comment = false;  ///< it began with `#`, as the header of `numpy.savetxt` does
  /// Views of the text without quotes and padding. The last is never empty.
  std::vector<std::string_view> cells;
};

struct Table {
  char separator = ',';
  std::vector<Row> rows;  ///< those that hold something
};

/// The separator is the one that a first line `sep=;` states, else the first of tab, `;` and `|`
/// that is in most lines, else a comma, or else spaces.
Table split_table(std::string_view text, const std::string& origin);

/// Throws an Error that has the place of a row.
[[noreturn]] void refuse_row(const std::string& origin, std::size_t line, std::string_view cause);

}  // namespace treadle::formats
