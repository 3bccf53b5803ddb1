#pragma once

#include "syntax/tree.hpp"

namespace treadle::syntax {

/// No tree is taller, so the stages that follow can recurse over it.
inline constexpr int max_nesting = 256;
inline constexpr std::size_t max_ranges = 8;

/// Throws a Diagnostic at the first syntax error.
std::vector<Declaration> parse(const SourceFile& file);

}  // namespace treadle::syntax
