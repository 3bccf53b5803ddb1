#pragma once

#include "export/translation.hpp"

namespace treadle::exporting {

/// A class in the package `NAME`, with methods for each overload, and a `CMakeLists.txt` for its
/// jar.
Files java_interface(const std::string& name, const std::vector<Overload>& overloads);

}  // namespace treadle::exporting
