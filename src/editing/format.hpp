// The one layout of Treadle source.
#pragma once

#include <string>

#include "base/source.hpp"

namespace treadle::editing {

/// Settles spaces, indentation, braces and blank lines. It keeps every token and comment, the
/// author's other line breaks, and the kind of line end. Throws a Diagnostic for a syntax error.
std::string format(const SourceFile& file);

}  // namespace treadle::editing
