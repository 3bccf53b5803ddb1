#include "directives/tokens.hpp"

#include <algorithm>

namespace treadle::directives {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

bool is_in_word(char letter) {
  const int lower = letter | 0x20;
  return (lower >= 'a' && lower <= 'z') || is_digit(letter) || letter == '_' || letter == '$' ||
         (letter & 0x80) != 0;
}

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source), at_(past_joins(0)) {}

  std::vector<Token> run() {
    std::vector<Token> tokens;
    bool in_directive = false;
    while (skip_blanks(), at_ < source_.size()) {
      if (starts_line_) in_directive = now() == '#';
      token_ = {.begin = at_, .starts_line = starts_line_, .in_directive = in_directive};
      starts_line_ = false;
      token_.kind = read();
      tokens.push_back(token_);
    }
    return tokens;
  }

 private:
  /// Compilers allow blanks between the backslash and the line's end.
  std::size_t past_joins(std::size_t at) const {
    while (letter(at) == '\\') {
      const std::size_t end = source_.find_first_not_of(" \t", at + 1);
      if (!is_line_end(letter(end))) break;
      at = end + (source_.substr(end, 2) == "\r\n" ? 2 : 1);
    }
    return at;
  }

  char letter(std::size_t at) const { return at < source_.size() ? source_[at] : '\0'; }
  bool at_line_end() const { return at_ >= source_.size() || is_line_end(now()); }
  char now() const { return letter(at_); }
  char next() const { return letter(past_joins(at_ + 1)); }
  void skip() { at_ = std::min(past_joins(at_ + 1), source_.size()); }

  void take() {
    token_.text += now();
    token_.end = at_ + 1;
    skip();
  }

  void skip_blanks() {
    while (at_ < source_.size()) {
      if (now() == '/' && next() == '/') {
        while (!at_line_end()) skip();
      } else if (now() == '/' && next() == '*') {
        skip(), skip();
        while (at_ < source_.size() && (now() != '*' || next() != '/')) skip();
        skip(), skip();
      } else if (static_cast<unsigned char>(now()) <= ' ') {
        starts_line_ |= is_line_end(now());
        skip();
      } else {
        return;
      }
    }
  }

  Token::Kind read() {
    if (now() == '"' || now() == '\'') return quoted();
    if (is_digit(now())) {
      while (is_in_word(now()) || now() == '.' || (now() == '\'' && is_in_word(next()))) take();
      return Token::Kind::number;
    }
    if (!is_in_word(now())) {
      if (now() == ':' && next() == ':') take();
      take();
      return Token::Kind::symbol;
    }
    while (is_in_word(now())) take();
    for (const char* prefix : {"R", "LR", "uR", "UR", "u8R"}) {
      if (now() == '"' && token_.text == prefix) return raw();
    }
    return Token::Kind::word;
  }

  /// A quote that its line does not close, as in the text of `#error`, is a symbol.
  Token::Kind quoted() {
    const char quote = now();
    take();
    while (!at_line_end() && now() != quote) {
      if (now() == '\\') take();
      if (!at_line_end()) take();
    }
    if (at_line_end()) return Token::Kind::symbol;
    take();
    return Token::Kind::literal;
  }

  Token::Kind raw() {
    constexpr std::size_t longest_delimiter = 16;
    const std::size_t length = source_.substr(at_ + 1, longest_delimiter + 1).find('(');
    if (length == std::string_view::npos) return quoted();
    const std::string closer = ')' + std::string(source_.substr(at_ + 1, length)) + '"';
    const std::size_t found = source_.find(closer, at_ + length + 2);
    token_.end = found == std::string_view::npos ? source_.size() : found + closer.size();
    token_.text += source_.substr(at_, token_.end - at_);
    at_ = past_joins(token_.end);
    return Token::Kind::literal;
  }

  std::string_view source_;
  std::size_t at_;
  bool starts_line_ = true;
  Token token_;
};

}  // namespace

std::vector<Token> tokens_of(std::string_view source) { return Lexer(source).run(); }

}  // namespace treadle::directives
