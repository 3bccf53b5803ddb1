// Matrices for the tests, and plain serial answers.
#pragma once

#include <cstdint>
#include <vector>

#include "treadle/program.hpp"

namespace treadle::testing {

struct SparseEntry {
  std::int32_t column;
  double value;
};

using SparseRows = std::vector<std::vector<SparseEntry>>;

/// `starts`, `columns` and `values`.
template <class T>
Arguments compressed(const SparseRows& rows) {
  std::vector<std::int32_t> starts{0};
  std::vector<std::int32_t> columns;
  std::vector<T> values;
  for (const auto& row : rows) {
    for (const SparseEntry& entry : row) {
      columns.push_back(entry.column);
      values.push_back(static_cast<T>(entry.value));
    }
    starts.push_back(static_cast<std::int32_t>(columns.size()));
  }
  return {{"starts", Value::array(starts)},
          {"columns", Value::array(columns)},
          {"values", Value::array(values)}};
}

template <class T>
std::vector<T> plain_product(const SparseRows& rows, const std::vector<T>& x) {
  std::vector<T> y;
  for (const auto& row : rows) {
    double total = 0;
    for (const SparseEntry& entry : row) total += entry.value * x.at(entry.column);
    y.push_back(static_cast<T>(total));
  }
  return y;
}

/// Five points on a square grid. `wind` makes it unsymmetric.
inline SparseRows grid_rows(std::int32_t side, double centre = 4, double wind = 0) {
  SparseRows rows;
  for (std::int32_t i = 0; i < side * side; ++i) {
    auto& row = rows.emplace_back();
    if (i >= side) row.push_back({i - side, -1});
    if (i % side > 0) row.push_back({i - 1, -1 - wind});
    row.push_back({i, centre});
    if (i % side < side - 1) row.push_back({i + 1, -1 + wind});
    if (i < side * side - side) row.push_back({i + side, -1});
  }
  return rows;
}

}  // namespace treadle::testing
