#include "directives/statements.hpp"

#include <algorithm>

namespace treadle::directives {
namespace {

bool is_among(std::string_view word, std::string_view list) {
  return list.find(' ' + std::string(word) + ' ') != std::string_view::npos;
}

constexpr std::string_view statement_words =
    " if for while do switch try return throw goto break continue new delete sizeof asm __asm__"
    " co_await co_return co_yield not compl ";
constexpr std::string_view declaration_words =
    " alignas auto bool char class const constexpr decltype double enum extern float inline int"
    " long namespace short signed static static_assert struct template thread_local typedef"
    " typename union unsigned using void volatile ";

/// The tokens of the code, past any lines for the preprocessor.
class Cursor {
 public:
  explicit Cursor(std::span<const Token> tokens) : rest_(tokens) { skip_directives(); }

  std::string_view text() const { return rest_.empty() ? std::string_view() : rest_[0].text; }
  bool at_word() const { return !rest_.empty() && rest_[0].kind == Token::Kind::word; }

  void advance() {
    if (!rest_.empty()) rest_ = rest_.subspan(1);
    skip_directives();
  }

  bool accept(std::string_view expected) {
    if (text() != expected) return false;
    advance();
    return true;
  }

  /// After an opening bracket. False if the statement ends before it closes.
  bool close(std::string_view opening, std::string_view closing) {
    for (int depth = 1; depth > 0; advance()) {
      if (rest_.empty() || text() == ";") return false;
      depth += static_cast<int>(text() == opening) - static_cast<int>(text() == closing);
    }
    return true;
  }

 private:
  void skip_directives() {
    while (!rest_.empty() && rest_[0].in_directive) rest_ = rest_.subspan(1);
  }

  std::span<const Token> rest_;
};

/// Types are not known here, so this goes by shape: `a::b<c> *name` and then a declarator's end.
bool is_declaration(Cursor code) {
  if (is_among(code.text(), declaration_words)) return true;
  code.accept("::");
  do {
    if (!code.at_word()) return false;
    code.advance();
    if (code.accept("<") && (code.text() == "<" || !code.close("<", ">"))) return false;
  } while (code.accept("::"));
  if (is_among(code.text(), declaration_words)) return true;
  if (code.accept("&") && code.accept("&")) {
    // `ready && go();` is an expression.
    if (!code.at_word()) return false;
    code.advance();
    return code.text() == "=" && (code.advance(), code.text() != "=");
  }
  while (code.accept("*") || code.accept("&") || code.accept("const") ||
         code.accept("__restrict__") || code.accept("__restrict"))
    continue;
  if (!code.at_word() || is_among(code.text(), statement_words) ||
      is_among(code.text(), " and or "))
    return false;
  code.advance();
  return is_among(code.text(), " = ( { [ , ; :: ");
}

}  // namespace

std::string fault_before(std::span<const Token> following) {
  Cursor code(following);
  while (code.accept("[")) {
    if (code.text() != "[") return {};  // A lambda, and not an attribute.
    code.close("[", "]");
  }
  const std::string first(code.text());
  if (first.empty()) return "a statement or a block must follow, but the file ends";
  if (is_among(first, " } ) else catch case default "))
    return "a statement or a block must follow, but `" + first + "` does";
  if (is_among(first, statement_words)) return {};
  if (is_declaration(code)) {
    return "a declaration follows, whose name would end with the region: mark a block or an "
           "assignment inside a function";
  }
  if (code.at_word() && (code.advance(), code.text() == ":"))
    return "a label follows: put the directive after it";
  return {};
}

}  // namespace treadle::directives
