// Aligned columns for a terminal.
#pragma once

#include <string>
#include <vector>

namespace treadle::reports {

/// The first two columns say what a row is about and where that is; the others hold figures.
class Grid {
 public:
  using Row = std::vector<std::string>;

  explicit Grid(Row headings) : rows_{std::move(headings)} {}

  /// Takes printable cells. A row without figures is left out.
  void add(Row row);
  /// After an empty line, or nothing if there are no rows. Empty columns are left out, and the
  /// first is shortened to fit.
  std::string text() const;

 private:
  std::vector<Row> rows_;
};

}  // namespace treadle::reports
