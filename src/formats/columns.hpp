// How a struct lies in a row of a table: one column for each number in it.
#pragma once

#include <string>
#include <vector>

#include "treadle/type.hpp"

namespace treadle::formats {

struct Column {
  std::string name;        ///< such as `mass`, `position.x` or `position[2]`
  std::size_t leaf = 0;    ///< in the order of `leaf_types`
  std::size_t offset = 0;  ///< among one struct's elements of that leaf
};

/// Whether `record` has fields of constant size, and few enough numbers for a row.
bool has_columns(const Type& record);

/// The columns of a struct or tuple, by leaf and then by offset.
std::vector<Column> columns_of(const Type& record);

}  // namespace treadle::formats
