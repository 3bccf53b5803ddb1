// C++ source as tokens, as far as finding a directive and the statement after it needs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace treadle::directives {

struct Token {
  enum class Kind { word, number, literal, symbol };

  Kind kind = Kind::symbol;
  std::string text;       ///< without the backslashes that join lines
  std::size_t begin = 0;  ///< in the source
  std::size_t end = 0;
  bool starts_line = false;   ///< where joined lines, and those of one comment, count as one
  bool in_directive = false;  ///< on a line that starts with `#`
};

/// Leaves out comments. Symbols are single characters, except `::`. Any text is accepted.
std::vector<Token> tokens_of(std::string_view source);

}  // namespace treadle::directives
