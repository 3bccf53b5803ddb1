#pragma once

#include "export/translation.hpp"

namespace treadle::exporting {

/// `NAME.hpp` and `NAME.cpp`, with a typed function for each overload, and a `CMakeLists.txt`.
Files cpp_interface(const std::string& name, const std::vector<Overload>& overloads);

}  // namespace treadle::exporting
