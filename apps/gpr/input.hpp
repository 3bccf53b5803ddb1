// The commands of a gprMax input file: lines of the form `#name: word word ...`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace treadle::gpr {

struct InputLine {
  /// Throws unless the number of words is one of `counts`. `usage` names them.
  void require_words(std::initializer_list<std::size_t> counts, std::string_view usage) const;
  double number(std::size_t word, std::string_view what, double least = -1e30,
                double most = 1e30) const;
  [[noreturn]] void fail(std::string_view cause) const;

  std::string origin;
  std::size_t line = 0;
  std::string name;  ///< in lower case, without `#` and `:`
  std::vector<std::string> words;
};

/// Every other line is a comment, and so is one that starts with `##` or with `#` and a blank.
std::vector<InputLine> commands_in(std::string_view text, const std::string& origin);

}  // namespace treadle::gpr
