// Text whose lines are words between blanks, with comments from `#`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace treadle::harness {

/// Steps through the lines that hold a word. Each Error names the file and the line.
class WordLines {
 public:
  /// `text` must outlive it.
  WordLines(std::string_view text, std::string origin);

  /// False at the end of the text.
  bool next();
  /// Instead of `next`, for a format with other rules: the next line, whole, even if it is empty.
  std::optional<std::string_view> next_text();
  std::size_t line() const { return line_; }
  const std::vector<std::string_view>& words() const { return words_; }
  /// What follows the `#`.
  std::string_view comment() const { return comment_; }
  /// The line without its comment, for a message.
  std::string quoted() const;

  /// `what` names the word in a message. The number is finite.
  double number(std::size_t word, std::string_view what) const;
  std::int64_t whole(std::size_t word, std::string_view what, std::int64_t least,
                     std::int64_t most) const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string_view word_at(std::size_t word, std::string_view what) const;

  std::string_view rest_;
  std::string origin_;
  std::size_t line_ = 0;
  std::vector<std::string_view> words_;
  std::string_view comment_;
};

}  // namespace treadle::harness
