// NIST's Matrix Market files: coordinate or array; real, integer or pattern; general, symmetric or
// skew-symmetric.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "treadle/value.hpp"

namespace treadle::formats {

struct MatrixEntry {
  std::int32_t row;  ///< from 0, as is the column
  std::int32_t column;
  double value;
};

struct MatrixEntries {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<MatrixEntry> entries;
};

struct RowBlock {
  std::int64_t first;
  std::int64_t end;
};

/// Part `part` of `parts` of the rows, which differ in length by at most one.
inline RowBlock row_block(std::int64_t rows, int part, int parts) {
  return {rows * part / parts, rows * (part + 1) / parts};
}

/// Both triangles of a symmetric matrix, by rows and then by columns, with repeats summed. Memory
/// is in proportion to the text, whatever size it declares. Only the entries of one `row_block` are
/// kept, but all are checked.
MatrixEntries read_matrix_entries(std::string_view text, const std::string& origin, int part = 0,
                                  int parts = 1);

/// Gives a dense matrix, a vector, or a vector of structs with the fields `row`, `column` and
/// `value`. The last of those is the bottom right corner, so that they tell the matrix's size.
Value read_matrix_market(std::string_view text, const Type& type, const std::string& origin);
bool matrix_market_holds(const Type& type);
/// Numbers are written in the array format, and structs in the coordinate format.
std::string write_matrix_market(const Value& value, const Type& type);

}  // namespace treadle::formats
