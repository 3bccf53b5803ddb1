// The rules for types and expressions.
#include <array>
#include <utility>

#include "syntax/grammar.hpp"

namespace treadle::syntax {
namespace {

constexpr int comparison = 3;

/// Rust's precedence; 0 for a token that is no binary operator.
int precedence(const Token& token) {
  static constexpr std::array<std::pair<std::string_view, int>, 18> table{{{"||", 1},
                                                                           {"&&", 2},
                                                                           {"==", 3},
                                                                           {"!=", 3},
                                                                           {"<", 3},
                                                                           {"<=", 3},
                                                                           {">", 3},
                                                                           {">=", 3},
                                                                           {"|", 4},
                                                                           {"^", 5},
                                                                           {"&", 6},
                                                                           {"<<", 7},
                                                                           {">>", 7},
                                                                           {"+", 8},
                                                                           {"-", 8},
                                                                           {"*", 9},
                                                                           {"/", 9},
                                                                           {"%", 9}}};
  for (const auto& [text, level] : table) {
    if (token.kind == Token::Kind::symbol && token.text == text) return level;
  }
  return 0;
}

}  // namespace

// type = named_type | "[" expression,+ "]" type | "(" ((name ":")? type),* ")"
Node Grammar::type() {
  const Nested nested(*this);
  const Location first = peek().where;
  std::vector<Node> children;
  if (accept("[")) {
    if (sees("]")) expected("a size", "write `[n]f32`, or `[_]f32` to leave the size unnamed");
    comma_list("]", [&] { children.push_back(expression()); });
    children.push_back(type());
    return make(Kind::array_type, first, "", std::move(children));
  }
  if (!accept("(")) return named_type();
  const bool has_labels = sees(":", 1);
  comma_list(")", [&] {
    if (!has_labels) return children.push_back(type());
    const Node label = name();
    expect(":");
    children.push_back(join(Kind::labelled, label.where, label.text, type()));
  });
  if (children.size() == 1 && !has_labels) return std::move(children[0]);
  return make(Kind::tuple_type, first, "", std::move(children));
}

// named_type = name ("." name)?
Node Grammar::named_type() {
  if (peek().kind != Token::Kind::name)
    expected("a type",
             sees("fn") ? "only a parameter of a declared function can be a function" : "");
  Node first = leaf(Kind::named_type);
  if (!accept(".")) return first;
  const Node second = name();
  return join(Kind::named_type, first.where, second.text, first);
}

// function_type = "fn" "(" ("inout"? type),* ")" ("->" type)?
Node Grammar::function_type() {
  const Location first = take().where;
  std::vector<Node> children;
  expect("(");
  comma_list(")", [&] {
    const Location where = peek().where;
    const char* mode = accept("inout") ? "inout" : "";
    children.push_back(join(Kind::labelled, where, mode, type()));
  });
  children.push_back(accept("->") ? type() : Node());
  return make(Kind::function_type, first, "", std::move(children));
}

Node Grammar::expression() {
  const bool outer = std::exchange(brace_opens_block_, false);
  Node result = binary(1);
  brace_opens_block_ = outer;
  return result;
}

Node Grammar::header_expression() {
  const bool outer = std::exchange(brace_opens_block_, true);
  Node result = binary(1);
  brace_opens_block_ = outer;
  return result;
}

// binary = unary (operator unary)*
Node Grammar::binary(int least_precedence) {
  Node left = unary();
  while (precedence(peek()) >= least_precedence) {
    const int level = precedence(peek());
    const std::string& operation = take().text;
    if (operation == "*" && sees("*")) expected("a value", "a power is written `pow(x, y)`");
    Node right = binary(level + 1);
    if (level == comparison && precedence(peek()) == comparison) {
      throw Diagnostic("syntax", peek().where, "comparisons cannot be chained",
                       "write `a < b && b < c`");
    }
    const Location first = left.where;
    left = join(Kind::binary, first, operation, std::move(left), std::move(right));
  }
  return left;
}

// unary = ("-" | "!") unary | postfix
Node Grammar::unary() {
  const Nested nested(*this);
  if (!sees("-") && !sees("!")) return postfix();
  const Token& operation = take();
  return join(Kind::unary, operation.where, operation.text, unary());
}

/// `f<T>(` can be told from two comparisons, because those cannot be chained.
bool Grammar::sees_type_arguments() const {
  if (!sees("<")) return false;
  std::size_t ahead = sees("[", 1) && sees("]", 3) ? 4 : 1;
  for (; peek(ahead).kind == Token::Kind::name; ahead += 2) {
    if (sees(">", ahead + 1)) return sees("(", ahead + 2);
    if (!sees(",", ahead + 1) && !sees(".", ahead + 1)) break;
  }
  return false;
}

// postfix = primary ( "." (name | integer) | "[" subscript,+ "]"
//                   | ("<" type,+ ">")? "(" expression,* ")" )*
Node Grammar::postfix() {
  Node result = primary();
  const Location first = result.where;
  while (sees(".") || sees("[") || sees("(") || sees_type_arguments()) {
    std::vector<Node> children;
    children.push_back(std::move(result));
    if (accept(".")) {
      const Node field = peek().kind == Token::Kind::integer ? leaf(Kind::integer) : name();
      result = make(Kind::member, first, field.text, std::move(children));
    } else if (accept("[")) {
      if (sees("]")) expected("an index");
      comma_list("]", [&] { children.push_back(subscript()); });
      result = make(Kind::index, first, "", std::move(children));
    } else {
      Node types{Kind::list, peek().where};
      if (accept("<")) comma_list(">", [&] { types.children.push_back(type()); });
      children.push_back(std::move(types));
      expect("(");
      comma_list(")", [&] {
        if (sees("inout")) expected("a value", "`inout` is written only in the declaration");
        children.push_back(expression());
      });
      result = make(Kind::call, first, "", std::move(children));
    }
  }
  return result;
}

// subscript = expression | expression? ".." expression? | expression? "..=" expression
Node Grammar::subscript() {
  const Location first = peek().where;
  Node begin = sees("..") || sees("..=") ? Node() : expression();
  if (!sees("..") && !sees("..=")) return begin;
  const std::string& dots = take().text;
  Node end = dots == ".." && (sees(",") || sees("]")) ? Node() : expression();
  return join(Kind::slice, first, dots, std::move(begin), std::move(end));
}

// primary = literal | name | record | conditional | lambda
//         | "(" expression,+ ")" | "[" expression,* "]"
Node Grammar::primary() {
  const Location first = peek().where;
  switch (peek().kind) {
    case Token::Kind::integer: return leaf(Kind::integer);
    case Token::Kind::real: return leaf(Kind::real);
    case Token::Kind::string: return leaf(Kind::string);
    case Token::Kind::name: {
      const bool braced = sees("{", sees(".", 1) ? 3 : 1);
      return braced && !brace_opens_block_ ? record() : name();
    }
    default: break;
  }
  if (sees("true") || sees("false")) return leaf(Kind::boolean);
  if (sees("if")) return conditional();
  if (sees("|") || sees("||")) return lambda();
  if (!sees("(") && !sees("[")) expected("a value");
  const bool is_array = take().text == "[";
  if (!is_array && sees(")")) expected("a value");
  std::vector<Node> parts;
  comma_list(is_array ? "]" : ")", [&] { parts.push_back(expression()); });
  if (is_array || parts.size() > 1 || tokens_[at_ - 2].text == ",") {
    return make(is_array ? Kind::array : Kind::tuple, first, "", std::move(parts));
  }
  parts[0].where = first.through(tokens_[at_ - 1].where);
  return std::move(parts[0]);
}

// record = named_type "{" (name (":" expression)?),* "}"
Node Grammar::record() {
  const Location first = peek().where;
  std::vector<Node> children;
  children.push_back(named_type());
  expect("{");
  comma_list("}", [&] {
    const Node field = name();
    children.push_back(
        join(Kind::labelled, field.where, field.text, accept(":") ? expression() : field));
  });
  return make(Kind::record, first, "", std::move(children));
}

// lambda = "|" (name (":" type)?),* "|" (block | expression)
Node Grammar::lambda() {
  const Token& opening = take();
  std::vector<Node> children;
  if (opening.text == "|") {
    comma_list("|", [&] {
      const Node parameter = name();
      children.push_back(
          join(Kind::labelled, parameter.where, parameter.text, accept(":") ? type() : Node()));
    });
  }
  children.push_back(sees("{") ? block() : expression());
  return make(Kind::lambda, opening.where, "", std::move(children));
}

// conditional = "if" expression block ("else" (conditional | block))?
Node Grammar::conditional() {
  const Nested nested(*this);
  const Location first = take().where;
  Node condition = header_expression();
  if (sees("=")) expected("`{`", "equality is written `==`");
  Node taken = block();
  Node otherwise;
  if (accept("else")) otherwise = sees("if") ? conditional() : block();
  return join(Kind::conditional, first, "", std::move(condition), std::move(taken),
              std::move(otherwise));
}

}  // namespace treadle::syntax
