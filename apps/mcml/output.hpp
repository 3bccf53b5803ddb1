// Writing MCML 1.2.2's output files (.mco).
#pragma once

#include <string>
#include <string_view>

#include "mcml/run.hpp"
#include "treadle/value.hpp"

namespace treadle::mcml {

/// The file for a result of `simulate`. Scripts find their data by label and by line number, so
/// every line is where the original puts it; `origin` only lengthens the comment with the time.
std::string format_output(const Run& run, const Value& result, double seconds,
                          std::string_view origin);

}  // namespace treadle::mcml
