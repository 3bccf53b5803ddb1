// What the readers of text share: its start, its lines and its words.
#pragma once

#include <string>
#include <string_view>

namespace treadle::formats {

inline constexpr std::string_view white_space = " \t\r\n\v\f";

std::string_view without_byte_order_mark(std::string_view contents);

/// The same, but throws an Error that names `origin` for a zero byte, as UTF-16 has.
std::string_view plain_text(std::string_view contents, const std::string& origin);

/// Removes the first line with its end, which is LF, CR LF or CR, and gives it without.
std::string_view take_line(std::string_view& text);

/// Empty at the end of `text`.
std::string_view take_word(std::string_view& text, std::string_view separators = white_space);

std::string_view without_blanks(std::string_view text);

}  // namespace treadle::formats
