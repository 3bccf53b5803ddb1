#include "reports/grid.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/text.hpp"

namespace treadle::reports {

void Grid::add(Row row) {
  row.resize(rows_[0].size());
  if (!std::all_of(row.begin() + 2, row.end(), [](const auto& cell) { return cell.empty(); }))
    rows_.push_back(std::move(row));
}

std::string Grid::text() const {
  if (rows_.size() == 1) return "";
  constexpr std::size_t gap = 2;
  constexpr std::size_t narrowest_names = 16;
  std::vector<std::size_t> widths(rows_[0].size());
  std::size_t others = 0;
  for (std::size_t column = 0; column < widths.size(); ++column) {
    std::size_t& width = widths[column];
    for (std::size_t i = 1; i < rows_.size(); ++i)
      width = std::max(width, width_of(rows_[i][column]));
    if (width > 0) width = std::max(width, width_of(rows_[0][column]));
    if (width > 0 && column > 0) others += gap + width;
  }
  widths[0] =
      std::min(widths[0], terminal_width - std::min(others, terminal_width - narrowest_names));

  std::string text = "\n";
  for (const Row& row : rows_) {
    text += fmt::format("{:{}}", shortened(row[0], widths[0]), widths[0]);
    if (widths[1] > 0) text += fmt::format("{:{}}{:{}}", "", gap, row[1], widths[1]);
    for (std::size_t column = 2; column < widths.size(); ++column) {
      if (widths[column] > 0) text += fmt::format("{:>{}}", row[column], gap + widths[column]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace treadle::reports
