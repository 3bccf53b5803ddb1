// Stepping through tokens and building nodes.
#include <fmt/core.h>

#include <algorithm>

#include "syntax/grammar.hpp"

namespace treadle::syntax {
namespace {

[[noreturn]] void too_deep(const Location& where) {
  throw Diagnostic("too-deep", where,
                   fmt::format("the source nests more than {} levels deep", max_nesting),
                   "name some of its parts with `let`, or move them into functions");
}

}  // namespace

std::vector<Declaration> parse(const SourceFile& file) { return Grammar(file).module(); }

Grammar::Nested::Nested(Grammar& grammar) : grammar_(grammar) {
  if (++grammar.depth_ > max_nesting) too_deep(grammar.peek().where);
}

const Token& Grammar::peek(std::size_t ahead) const {
  return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
}

const Token& Grammar::take() {
  const Token& token = peek();
  if (token.kind != Token::Kind::end) ++at_;
  return token;
}

bool Grammar::sees(std::string_view text, std::size_t ahead) const {
  return peek(ahead).kind != Token::Kind::string && peek(ahead).text == text;
}

bool Grammar::accept(std::string_view text) {
  if (!sees(text)) return false;
  take();
  return true;
}

void Grammar::expect(std::string_view text) {
  if (accept(text)) return;
  if (text == ";" && peek().where.line != tokens_[at_ - 1].where.line) {
    Location after = tokens_[at_ - 1].where;
    after.begin = after.end;
    throw Diagnostic("syntax", after, "expected `;` at the end of this statement");
  }
  expected(fmt::format("`{}`", text));
}

void Grammar::expected(std::string_view what, std::string hint) const {
  const std::string found = peek().kind == Token::Kind::end
                                ? "the end of the file"
                                : fmt::format("`{:.40}`", peek().where.text());
  throw Diagnostic("syntax", peek().where, fmt::format("expected {}, found {}", what, found),
                   std::move(hint));
}

Node Grammar::leaf(Kind kind) {
  const Token& token = take();
  return {kind, token.where, token.text};
}

Node Grammar::name() {
  if (peek().kind != Token::Kind::name) expected("a name");
  return leaf(Kind::name);
}

Node Grammar::make(Kind kind, const Location& first, std::string text,
                   std::vector<Node> children) const {
  Node node{kind, first.through(tokens_[at_ - 1].where), std::move(text), std::move(children)};
  for (const Node& child : node.children) node.height = std::max(node.height, child.height + 1);
  if (node.height > max_nesting) too_deep(tokens_[at_ - 1].where);
  return node;
}

void Grammar::comma_list(std::string_view closer, const std::function<void()>& item) {
  while (!accept(closer)) {
    item();
    if (!sees(closer) && !accept(",")) expected(fmt::format("`,` or `{}`", closer));
  }
}

}  // namespace treadle::syntax
