// Values as JSON: nested arrays, an object for a struct or a named tuple, and the strings "nan",
// "inf" and "-inf" for the floats that JSON lacks.
#pragma once

#include <string>
#include <string_view>

#include "treadle/value.hpp"

namespace treadle::formats {

/// `origin` names the text in messages.
Value read_json(std::string_view text, const Type& type, const std::string& origin);

/// One line. `type` tells an array of structs from a struct of arrays.
std::string write_json(const Value& value, const Type& type);

/// For people: like JSON, but a row a line, and only the ends of a large array.
std::string abridge(const Value& value, const Type& type);

}  // namespace treadle::formats
