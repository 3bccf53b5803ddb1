#include "syntax/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace treadle::syntax {
namespace {

constexpr std::array keywords{"break", "const",  "continue", "else", "extern", "false", "fn",
                              "for",   "if",     "import",   "in",   "inout",  "let",   "parallel",
                              "pub",   "return", "struct",   "true", "var",    "while"};

// Longer symbols stand before their prefixes.
constexpr std::array symbols{"..=", "<<=", ">>=", "..", "->", "==", "!=", "<=", ">=", "&&", "||",
                             "<<",  ">>",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "+",
                             "-",   "*",   "/",   "%",  "&",  "|",  "^",  "!",  "<",  ">",  "=",
                             "(",   ")",   "[",   "]",  "{",  "}",  ",",  ";",  ":",  ".",  "@"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_word(char c) { return is_letter(c) || is_digit(c); }

class Lexer {
 public:
  explicit Lexer(const SourceFile& file) : file_(file), text_(file.text) {}

  std::vector<Token> run() {
    if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF")) {
      throw Diagnostic("bad-character", here(), "the file is UTF-16", "save it as UTF-8");
    }
    if (text_.starts_with("\xEF\xBB\xBF")) at_ = 3;
    for (skip_blanks(); at_ < text_.size(); skip_blanks()) {
      start_ = at_;
      if (is_letter(peek())) {
        word();
      } else if (is_digit(peek())) {
        number();
      } else if (peek() == '"') {
        string();
      } else {
        symbol();
      }
    }
    start_ = at_;
    add(Token::Kind::end, "");
    return std::move(tokens_);
  }

 private:
  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  bool sees(std::string_view prefix) const { return text_.substr(at_).starts_with(prefix); }
  bool at_line_end() const { return at_ >= text_.size() || peek() == '\n' || peek() == '\r'; }
  Location here() const { return {&file_, start_, at_, line_}; }

  void advance() {
    if (peek() == '\n' || (peek() == '\r' && peek(1) != '\n')) ++line_;
    ++at_;
  }

  void add(Token::Kind kind, std::string_view text) {
    tokens_.push_back({kind, here(), std::string(text), std::exchange(documentation_, {})});
  }

  void skip_blanks() {
    while (at_ < text_.size()) {
      start_ = at_;
      if (sees("//")) {
        line_comment();
      } else if (sees("/*")) {
        block_comment();
      } else if (peek() == ' ' || (peek() >= '\t' && peek() <= '\r')) {
        advance();
      } else {
        return;
      }
    }
  }

  void line_comment() {
    while (!at_line_end()) ++at_;
    std::string_view comment = here().text();
    if (!comment.starts_with("///")) return;
    comment.remove_prefix(comment.starts_with("/// ") ? 4 : 3);
    if (!documentation_.empty()) documentation_ += '\n';
    documentation_ += comment;
  }

  void block_comment() {
    at_ += 2;
    const Location opening = here();
    for (; !sees("*/"); advance()) {
      if (at_ >= text_.size()) {
        throw Diagnostic("unclosed-text", opening, "this comment is never closed", "add `*/`");
      }
    }
    at_ += 2;
  }

  void word() {
    while (is_word(peek())) ++at_;
    const std::string_view text = here().text();
    const bool reserved = std::find(keywords.begin(), keywords.end(), text) != keywords.end();
    add(reserved ? Token::Kind::keyword : Token::Kind::name, text);
  }

  bool digits(std::string_view allowed) {
    bool found = false;
    for (; peek() == '_' || allowed.find(peek()) != std::string_view::npos; ++at_) {
      found = found || peek() != '_';
    }
    return found;
  }

  void number() {
    constexpr std::string_view decimal = "0123456789";
    Token::Kind kind = Token::Kind::integer;
    bool well_formed = true;
    if (sees("0x") || sees("0b")) {
      const bool hexadecimal = peek(1) == 'x';
      at_ += 2;
      well_formed = digits(hexadecimal ? "0123456789abcdefABCDEF" : "01");
    } else {
      digits(decimal);
      const bool names_part = !tokens_.empty() && tokens_.back().where.text() == ".";
      if (!names_part && peek() == '.' && peek(1) != '.' && !is_letter(peek(1))) {
        kind = Token::Kind::real;
        ++at_;
        digits(decimal);
      }
      if (peek() == 'e' || peek() == 'E') {
        kind = Token::Kind::real;
        at_ += peek(1) == '-' || peek(1) == '+' ? 2 : 1;
        well_formed = digits(decimal);
      }
    }
    if (!well_formed || is_word(peek())) {
      while (is_word(peek())) ++at_;
      throw Diagnostic("bad-number", here(), fmt::format("`{}` is not a number", here().text()),
                       "a literal has no suffix: it takes the type that its context wants");
    }
    std::string text(here().text());
    std::erase(text, '_');
    add(kind, text);
  }

  void string() {
    std::string text;
    for (++at_; peek() != '"'; ++at_) {
      if (at_line_end()) {
        throw Diagnostic("unclosed-text", here(), "this text is not closed on its line",
                         "add `\"`");
      }
      if (peek() != '\\') {
        text += peek();
        continue;
      }
      const std::size_t escape = std::string_view("nt\"\\").find(peek(1));
      start_ = escape == std::string_view::npos ? at_ : start_;
      ++at_;
      if (escape == std::string_view::npos) {
        throw Diagnostic("bad-character", here(), "unknown escape", R"(use \n, \t, \" or \\)");
      }
      text += "\n\t\"\\"[escape];
    }
    ++at_;
    add(Token::Kind::string, text);
  }

  void symbol() {
    for (const std::string_view symbol : symbols) {
      if (!sees(symbol)) continue;
      at_ += symbol.size();
      return add(Token::Kind::symbol, symbol);
    }
    const auto byte = static_cast<unsigned char>(text_[at_++]);
    const bool printable = byte > ' ' && byte < 0x7F;
    throw Diagnostic("bad-character", here(),
                     printable ? fmt::format("unexpected character `{}`", here().text())
                               : fmt::format("unexpected byte 0x{:02X}", byte),
                     byte == '~'   ? "`!` inverts the bits of an integer"
                     : byte == '#' ? "a comment starts with `//`"
                     : printable   ? ""
                                   : "outside comments and text, a program is plain ASCII");
  }

  const SourceFile& file_;
  std::string_view text_;
  std::uint32_t start_ = 0;
  std::uint32_t at_ = 0;
  std::uint32_t line_ = 1;
  std::string documentation_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize(const SourceFile& file) { return Lexer(file).run(); }

}  // namespace treadle::syntax
