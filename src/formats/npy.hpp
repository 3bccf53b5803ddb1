// NumPy's array files, versions 1 to 3, as numpy.lib.format describes them.
#pragma once

#include <string>
#include <string_view>

#include "treadle/value.hpp"

namespace treadle::formats {

/// Takes either byte order and either axis order, and converts the elements as `convert` does.
Value read_npy(std::string_view contents, const Type& type, const std::string& origin);
/// The type and shape that the header states.
Type npy_type(std::string_view contents, const std::string& origin);
bool npy_holds(const Type& type);
std::string write_npy(const Value& value, const Type& type);

}  // namespace treadle::formats
