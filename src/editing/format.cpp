#include "editing/format.hpp"

#include <algorithm>
#include <utility>

#include "editing/roles.hpp"

namespace treadle::editing {
namespace {

using syntax::Token;

constexpr std::size_t step = 4;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view blanks = " \t\r\n\v\f";

int count_line_ends(std::string_view text) {
  int count = 0;
  for (std::size_t i = 0; i < text.size(); ++i)
    count += text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n")) ? 1 : 0;
  return count;
}

/// What stands between two tokens.
struct Gap {
  struct Comment {
    int breaks;  ///< before it
    std::string_view text;
  };

  explicit Gap(std::string_view text) {
    while (true) {
      const std::size_t start = std::min(text.find_first_not_of(blanks), text.size());
      breaks = count_line_ends(text.substr(0, start));
      text.remove_prefix(start);
      if (text.empty()) return;
      const std::size_t end = text.starts_with("/*")
                                  ? text.find("*/", 2) + 2
                                  : std::min(text.find_first_of("\r\n"), text.size());
      comments.push_back({breaks, text.substr(0, text.find_last_not_of(blanks, end - 1) + 1)});
      text.remove_prefix(end);
    }
  }

  std::vector<Comment> comments;
  int breaks = 0;  ///< after the last of them
};

class Formatter {
 public:
  explicit Formatter(const SourceFile& file)
      : text_(file.text), tokens_(syntax::tokenize(file)), roles_(roles_of(file, tokens_)) {
    const std::size_t first_end = text_.find('\n');
    if (first_end != std::string_view::npos && text_.substr(0, first_end).ends_with('\r'))
      line_end_ = "\r\n";
  }

  std::string run() {
    const std::size_t mark = text_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    for (std::size_t done = mark; at_ < tokens_.size(); done = tokens_[at_++].where.end) {
      separate(Gap(text_.substr(done, tokens_[at_].where.begin - done)));
      write();
    }
    return std::string(text_.substr(0, mark)) + out_;
  }

 private:
  /// A bracket that is open, or the file itself.
  struct Level {
    bool has_statements = true;
    bool is_spread = true;   ///< a brace whose contents have lines of their own
    bool hangs = true;       ///< its items are indented, and not aligned with the bracket
    std::size_t outer = 0;   ///< the indentation of its closer
    std::size_t inner = 0;   ///< and of its items
    std::size_t item = 0;    ///< and of the line on which the current item started
    bool is_between = true;  ///< items
    bool has_lambda_bar = false;
  };

  std::string_view spelling(std::size_t token) const { return tokens_[token].where.text(); }
  bool is_any(std::size_t token, std::initializer_list<std::string_view> texts) const {
    return roles_[token] != Role::infix && std::ranges::count(texts, spelling(token)) > 0;
  }
  bool is_closer() const { return is_any(at_, {")", "]", "}"}); }
  bool is_name(std::size_t token) const {
    return tokens_[token].kind == Token::Kind::name && roles_[token] != Role::infix;
  }

  bool wants_space() const {
    const std::size_t last = at_ - 1;
    // Without it these would be read as other tokens.
    const bool is_whole_number =
        tokens_[last].kind == Token::Kind::integer && !is_any(last - 1, {"."});
    if ((is_whole_number && is_any(at_, {"."})) ||
        (is_any(last, {"|"}) && is_any(at_, {"|", "||"})) ||
        (tokens_[last].kind == Token::Kind::real && spelling(at_).starts_with('.'))) {
      return true;
    }
    if (is_any(at_, {",", ";", ":", ".", ")", "]", "<", ">"})) return false;
    if (is_any(last, {"(", "[", ".", "@", "!", "-", "<", "..", "..="})) return false;
    if (is_any(at_, {"..", "..="})) return is_any(last, {","});
    if (levels_.back().has_lambda_bar && (is_any(last, {"|"}) || is_any(at_, {"|"}))) return false;
    if (roles_[last] == Role::ends_directive) return true;
    if (is_any(at_, {"(", "["}))
      return !is_name(last) && tokens_[last].kind != Token::Kind::integer &&
             !is_any(last, {")", "]", ">", "fn"});
    return !(is_any(last, {"]"}) && is_name(at_)) && !(is_any(last, {"{"}) && is_any(at_, {"}"}));
  }

  /// The line ends before this token, given those that the author wrote.
  int settled_breaks(const Gap& gap) const {
    const Level& level = levels_.back();
    const std::size_t last = at_ - 1;
    if (tokens_[at_].kind == Token::Kind::end) return 1;
    if (gap.comments.empty() &&
        (is_any(at_, {"else", ",", ";"}) || (is_any(at_, {"{"}) && !level.is_between)))
      return 0;
    const bool starts_line =
        level.is_spread &&
        (is_any(at_, {"}"}) || is_any(last, {"{"}) ||
         (level.has_statements && level.is_between && roles_[last] != Role::ends_directive));
    const bool allows_blank =
        !is_closer() && (!gap.comments.empty() || !is_any(last, {"(", "[", "{"}));
    return std::clamp(gap.breaks, starts_line ? 1 : 0, allows_blank ? 2 : 1);
  }

  void start_line(int breaks, std::size_t indent) {
    for (int i = 0; i < breaks && !out_.empty(); ++i) out_ += line_end_;
    line_start_ = out_.size();
    out_.append(indent_ = indent, ' ');
  }

  void separate(const Gap& gap) {
    Level& level = levels_.back();
    const std::size_t indent =
        level.inner + (level.is_between || is_closer() || !level.hangs ? 0 : step);
    for (const Gap::Comment& comment : gap.comments) {
      if (comment.breaks > 0 || out_.empty()) {
        const bool is_first =
            &comment == gap.comments.data() && at_ > 0 && is_any(at_ - 1, {"(", "[", "{"});
        start_line(std::min(comment.breaks, is_first ? 1 : 2), indent);
      } else {
        out_ += comment.text.starts_with("//") ? "  " : " ";
      }
      out_ += comment.text;
    }
    const int breaks =
        at_ == 0 ? std::min(gap.breaks, tokens_.size() == 1 ? 1 : 2) : settled_breaks(gap);
    if (breaks > 0 || tokens_.size() == 1) {
      start_line(std::max(breaks, 1), is_closer() ? level.outer : indent);
    } else if (!gap.comments.empty() || (at_ > 0 && wants_space())) {
      out_ += ' ';
    }
    if (std::exchange(level.is_between, false)) level.item = indent_;
    if (breaks > 0) starts_with_value_ = is_any(at_, {"if", "}", "|"});
  }

  /// Whether the brace that opens here closes on another line.
  bool spans_lines() const {
    int depth = 0;
    for (std::size_t i = at_; tokens_[i].where.line == tokens_[at_].where.line; ++i) {
      depth += is_any(i, {"{"}) ? 1 : is_any(i, {"}"}) ? -1 : 0;
      if (depth == 0) return false;
    }
    return true;
  }

  void open() {
    const bool is_brace = is_any(at_, {"{"});
    const std::size_t outer = is_brace && !starts_with_value_ && roles_[at_] == Role::opens_block
                                  ? levels_.back().item
                                  : indent_;
    const bool hangs = is_brace || tokens_[at_ + 1].where.line != tokens_[at_].where.line;
    levels_.push_back(
        {.has_statements = roles_[at_] == Role::opens_block || roles_[at_] == Role::opens_statement,
         .is_spread = is_brace && spans_lines(),
         .hangs = hangs,
         .outer = outer,
         .inner = hangs ? outer + step : out_.size() - line_start_});
  }

  void write() {
    out_ += spelling(at_);
    if (is_any(at_, {"(", "[", "{"})) return open();
    const bool closes_brace = is_any(at_, {"}"});
    if (is_closer()) levels_.pop_back();
    Level& level = levels_.back();
    if (is_any(at_, {"|"})) level.has_lambda_bar = !level.has_lambda_bar;
    const bool goes_on =
        at_ + 1 < tokens_.size() &&
        (roles_[at_ + 1] == Role::infix || is_any(at_ + 1, {"else", ";", ",", ".", "..", "..="}) ||
         roles_[at_ + 1] == Role::opens_block);
    level.is_between = level.has_statements
                           ? is_any(at_, {";"}) || roles_[at_] == Role::ends_directive ||
                                 (closes_brace && !goes_on)
                           : is_any(at_, {","});
  }

  std::string_view text_;
  std::vector<Token> tokens_;
  std::vector<Role> roles_;
  std::string_view line_end_ = "\n";
  std::vector<Level> levels_{1};

  std::size_t at_ = 0;
  std::string out_;
  std::size_t line_start_ = 0;
  std::size_t indent_ = 0;
  bool starts_with_value_ = false;  ///< the current line, so that its blocks are indented from it
};

}  // namespace

std::string format(const SourceFile& file) { return Formatter(file).run(); }

}  // namespace treadle::editing
