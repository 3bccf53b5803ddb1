// Values as tables: a number, one row or column, a matrix, or one struct a row under a header.
#pragma once

#include <string>
#include <string_view>

#include "treadle/value.hpp"

namespace treadle::formats {

Value read_csv(std::string_view text, const Type& type, const std::string& origin);
bool csv_holds(const Type& type);
std::string write_csv(const Value& value, const Type& type);

}  // namespace treadle::formats
