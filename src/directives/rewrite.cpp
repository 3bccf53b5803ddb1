#include "directives/rewrite.hpp"

#include <algorithm>

#include "directives/statements.hpp"

namespace treadle::directives {
namespace {

using Tokens = std::span<const Token>;

// The macro ends in `else`, which draws a warning as the whole body of an `if`.
constexpr std::string_view prologue = R"(#ifndef __cplusplus
#error "treadle: regions need C++, and this file is compiled as C"
#endif
#include <treadle/profile.h>
#pragma GCC diagnostic ignored "-Wdangling-else"
#line 1
)";

std::string literal_of(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char byte : text) {
    if (byte >= ' ' && byte < 0x7F && byte != '"' && byte != '\\' && byte != '?') {
      literal += static_cast<char>(byte);
    } else {
      literal += '\\';
      for (const int shift : {6, 3, 0}) literal += static_cast<char>('0' + (byte >> shift & 7));
    }
  }
  return literal + '"';
}

bool starts_with(Tokens tokens, std::initializer_list<std::string_view> texts) {
  return tokens.size() >= texts.size() &&
         std::ranges::equal(tokens.first(texts.size()), texts, {}, &Token::text);
}

/// Whether the line is a pragma that only a loop may follow.
bool binds_to_loop(Tokens line) {
  if (starts_with(line, {"#", "pragma", "unroll"}) ||
      starts_with(line, {"#", "pragma", "GCC", "unroll"}) ||
      starts_with(line, {"#", "pragma", "GCC", "ivdep"}))
    return true;
  return starts_with(line, {"#", "pragma", "omp"}) &&
         std::ranges::any_of(line, [](const Token& token) {
           return token.text == "for" || token.text == "simd" || token.text == "taskloop";
         });
}

/// Follows the braces, to tell the bodies of functions that run only on a GPU.
class DeviceCode {
 public:
  void pass(const std::string& text) {
    for_device_ |= text == "__global__" || text == "__device__";
    for_host_ |= text == "__host__";
    if (text == "{") blocks_.push_back(is_inside() || (for_device_ && !for_host_));
    if (text == "}" && !blocks_.empty()) blocks_.pop_back();
    if (text == "{" || text == "}" || text == ";") for_device_ = for_host_ = false;
  }

  /// The branches of an `#if` may each open a block that one brace closes.
  void pass_directive(Tokens line) {
    if (line.size() < 2) return;
    const std::string& name = line[1].text;
    if (name.starts_with("if")) before_branches_.push_back(blocks_);
    if (before_branches_.empty()) return;
    if (name.starts_with("el")) blocks_ = before_branches_.back();
    if (name == "endif") before_branches_.pop_back();
  }

  bool is_inside() const { return !blocks_.empty() && blocks_.back(); }

 private:
  std::vector<bool> blocks_;
  std::vector<std::vector<bool>> before_branches_;
  bool for_device_ = false;
  bool for_host_ = false;
};

class Rewriter {
 public:
  Rewriter(std::string_view source, std::string_view path) : source_(source), path_(path) {}

  std::optional<std::string> run() {
    const std::vector<Token> tokens = tokens_of(source_);
    for (Tokens rest = tokens; !rest.empty();) {
      const auto next = std::find_if(rest.begin() + 1, rest.end(),
                                     [](const Token& token) { return token.starts_line; });
      const Tokens line(rest.begin(), next);
      rest = {next, rest.end()};
      if (starts_with(line, {"#", "pragma", "treadle"})) {
        replace(line, replacement(line, rest));
      } else {
        pass(line);
      }
      previous_ = line;
    }
    if (copied_ == 0) return {};
    return std::string(prologue) + output_ + std::string(source_.substr(copied_));
  }

 private:
  void pass(Tokens line) {
    if (line[0].in_directive) device_code_.pass_directive(line);
    for (; !line.empty(); line = line.subspan(1)) {
      if (!line[0].in_directive) device_code_.pass(line[0].text);
      if (line.size() > 2 && starts_with(line, {"_Pragma", "("}) &&
          line[2].text.starts_with("\"treadle ")) {
        replace(line.subspan(2, 1),
                literal_of(R"(GCC error "treadle: in place of _Pragma, use TREADLE_REGION")"));
      }
    }
  }

  std::string replacement(Tokens line, Tokens following) const {
    const std::string fault = fault_of(line.subspan(3), following);
    if (!fault.empty()) return "#error treadle: " + fault;
    return "TREADLE_REGION_AT(" + line[5].text + ", " + literal_of(path_) + ", __LINE__)";
  }

  std::string fault_of(Tokens words, Tokens following) const {
    if (!starts_with(words, {"region"})) return R"(the only directive is region("name"))";
    if (words.size() < 4 || words[1].text != "(" || words[2].kind != Token::Kind::literal ||
        !words[2].text.starts_with('"') || words[3].text != ")")
      return R"(a region takes one name in quotes, as in region("name"))";
    if (words.size() > 4) return R"(nothing but a comment may follow region("name") on its line)";
    if (words[2].text.size() == 2) return "the name of the region is empty";
    if (device_code_.is_inside()) return "this is device code: mark the launch of the kernel";
    if (binds_to_loop(previous_))
      return "the pragma above must stay next to its loop: put the region before it";
    return fault_before(following);
  }

  /// A macro's lines are joined by backslashes, so those are what keep the count of lines.
  void replace(Tokens tokens, const std::string& text) {
    output_ += source_.substr(copied_, tokens.front().begin - copied_);
    output_ += text;
    copied_ = tokens.back().end;
    for (std::size_t at = tokens.front().begin; at < copied_; ++at) {
      if (source_[at] == '\n' || (source_[at] == '\r' && source_.substr(at, 2) != "\r\n"))
        output_ += " \\\n";
    }
    output_ += ' ';
  }

  std::string_view source_;
  std::string_view path_;
  std::string output_;
  std::size_t copied_ = 0;
  Tokens previous_;
  DeviceCode device_code_;
};

}  // namespace

std::optional<std::string> rewrite(std::string_view source, std::string_view path) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (source.starts_with(byte_order_mark)) source.remove_prefix(byte_order_mark.size());
  const bool is_binary = source.substr(0, 4096).find('\0') != std::string_view::npos;
  if (is_binary || source.find("treadle") == std::string_view::npos) return {};
  return Rewriter(source, path).run();
}

}  // namespace treadle::directives
