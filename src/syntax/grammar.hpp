// The parser's state and rules, shared by the files that implement them.
#pragma once

#include <functional>

#include "syntax/lexer.hpp"
#include "syntax/parser.hpp"

namespace treadle::syntax {

class Grammar {
 public:
  explicit Grammar(const SourceFile& file) : tokens_(tokenize(file)) {}

  std::vector<Declaration> module();

 private:
  /// Counts the rules in progress, and refuses source that nests past the limit.
  class Nested {
   public:
    explicit Nested(Grammar& grammar);
    Nested(const Nested&) = delete;
    ~Nested() { --grammar_.depth_; }

   private:
    Grammar& grammar_;
  };

  // tokens.cpp
  const Token& peek(std::size_t ahead = 0) const;
  const Token& take();
  bool sees(std::string_view text, std::size_t ahead = 0) const;
  bool accept(std::string_view text);
  void expect(std::string_view text);
  [[noreturn]] void expected(std::string_view what, std::string hint = {}) const;
  Node leaf(Kind kind);
  Node name();
  /// A node that spans from `first` to the last token taken.
  Node make(Kind kind, const Location& first, std::string text, std::vector<Node> children) const;
  template <class... Nodes>
  Node join(Kind kind, Location first, std::string text, Nodes... nodes) const {
    std::vector<Node> children;
    (children.push_back(std::move(nodes)), ...);
    return make(kind, first, std::move(text), std::move(children));
  }
  /// Items up to `closer`, separated by commas, with a last comma or not.
  void comma_list(std::string_view closer, const std::function<void()>& item);

  // statements.cpp
  Declaration declaration();
  void function(Declaration& declaration);
  Parameter parameter();
  Node directive();
  Node block();
  Node statement();
  Node binding();
  Node pattern();
  Node range_loop();
  Node assignment_or_expression();

  // expressions.cpp
  Node type();
  Node named_type();
  Node function_type();
  Node expression();
  Node header_expression();
  Node binary(int least_precedence);
  Node unary();
  Node postfix();
  Node subscript();
  Node primary();
  Node record();
  Node lambda();
  Node conditional();
  bool sees_type_arguments() const;

  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  int depth_ = 0;
  bool brace_opens_block_ = false;  ///< in the header of an `if` or a loop
};

}  // namespace treadle::syntax
