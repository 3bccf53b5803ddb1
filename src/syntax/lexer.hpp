#pragma once

#include <string>
#include <vector>

#include "base/source.hpp"

namespace treadle::syntax {

struct Token {
  enum class Kind { name, keyword, integer, real, string, symbol, end };

  Kind kind;
  Location where;
  std::string text;           ///< a number has no underscores, and a string no escapes
  std::string documentation;  ///< the `///` lines before it
};

/// The tokens of a file, closed by one of kind `end`. Throws a Diagnostic.
std::vector<Token> tokenize(const SourceFile& file);

}  // namespace treadle::syntax
