#include "formats/text.hpp"

#include <algorithm>

#include "treadle/error.hpp"

namespace treadle::formats {

std::string_view without_byte_order_mark(std::string_view contents) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return contents.substr(contents.starts_with(mark) ? mark.size() : 0);
}

std::string_view plain_text(std::string_view contents, const std::string& origin) {
  if (contents.find('\0') != std::string_view::npos)
    throw Error(origin + ": this is not UTF-8 text; save it as UTF-8");
  return without_byte_order_mark(contents);
}

std::string_view take_line(std::string_view& text) {
  const auto is_end = [](char letter) { return letter == '\n' || letter == '\r'; };
  const std::string_view line(text.begin(), std::find_if(text.begin(), text.end(), is_end));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
  return line;
}

std::string_view take_word(std::string_view& text, std::string_view separators) {
  text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(word.size());
  return word;
}

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
  return text.substr(0, text.find_last_not_of(white_space) + 1);
}

}  // namespace treadle::formats
