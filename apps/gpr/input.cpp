#include "gpr/input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <sstream>

#include "formats/numbers.hpp"
#include "harness/words.hpp"
#include "treadle/error.hpp"

namespace treadle::gpr {

void InputLine::require_words(std::initializer_list<std::size_t> counts,
                              std::string_view usage) const {
  if (std::ranges::count(counts, words.size()) == 0)
    fail(fmt::format("expected `{}`, but found {} words", usage, words.size()));
}

double InputLine::number(std::size_t word, std::string_view what, double least, double most) const {
  const auto bits = formats::is_number(words[word]) ? formats::try_number(words[word], Scalar::f64)
                                                    : std::nullopt;
  if (!bits)
    fail(fmt::format("{} is {}, which is not a number", what, formats::quote(words[word])));
  const auto value = std::bit_cast<double>(*bits);
  if (!(value >= least && value <= most))
    fail(fmt::format("{} is {}, which is not from {:g} to {:g}", what, words[word], least, most));
  return value;
}

void InputLine::fail(std::string_view cause) const {
  throw Error(fmt::format("{}:{}: {}: {}", origin, line, formats::quote('#' + name), cause));
}

std::vector<InputLine> commands_in(std::string_view text, const std::string& origin) {
  std::vector<InputLine> commands;
  harness::WordLines lines(text, origin);
  while (const auto next = lines.next_text()) {
    const std::string_view line = *next;
    const std::size_t start = line.find_first_not_of(" \t");
    if (start == line.npos || line[start] != '#') continue;
    if (line.size() == start + 1 || std::isalpha(static_cast<unsigned char>(line[start + 1])) == 0)
      continue;
    const std::size_t name_end = std::min(line.find_first_of(": \t", start), line.size());
    InputLine command{origin, lines.line(),
                      formats::lower_case(line.substr(start + 1, name_end - start - 1))};
    const std::size_t colon = line.find_first_not_of(" \t", name_end);
    if (colon == line.npos || line[colon] != ':')
      command.fail("a colon must follow the name; start a comment with `##`");
    if (start > 0)
      command.fail("gprMax takes an indented line for a comment: remove the blanks or the `#`");
    std::istringstream words(std::string(line.substr(colon + 1)));
    for (std::string word; words >> word && (word[0] != '#' || command.name == "title");)
      command.words.push_back(word);
    commands.push_back(std::move(command));
  }
  return commands;
}

}  // namespace treadle::gpr
