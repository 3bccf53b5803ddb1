// What each token does in the syntax tree, as far as its layout depends on that.
#pragma once

#include <vector>

#include "syntax/lexer.hpp"

namespace treadle::editing {

enum class Role {
  plain,
  infix,            ///< a binary operator, or `by` or `where`
  opens_block,      ///< of statements, and not of fields
  opens_statement,  ///< a block that stands by itself
  ends_directive,
};

/// One for each of the file's `tokens`. Throws a Diagnostic if it cannot be parsed.
std::vector<Role> roles_of(const SourceFile& file, const std::vector<syntax::Token>& tokens);

}  // namespace treadle::editing
