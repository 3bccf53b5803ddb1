// The rules for declarations and statements.
#include "syntax/grammar.hpp"

namespace treadle::syntax {
namespace {

bool gives_value(const Node& node) {
  if (node.kind == Kind::block) return static_cast<bool>(node.last());
  return node.kind == Kind::conditional && (gives_value(node[1]) || gives_value(node[2]));
}

}  // namespace

// module = declaration*
std::vector<Declaration> Grammar::module() {
  std::vector<Declaration> declarations;
  while (peek().kind != Token::Kind::end) declarations.push_back(declaration());
  return declarations;
}

// declaration = directive* "pub"? ( "import" name ";"
//                                 | "const" name (":" type)? "=" expression ";"
//                                 | "tune" name "in" array ("where" expression)? ";"
//                                 | "struct" name "{" (name ":" type),* "}"
//                                 | ("extern" string,+)? "fn" name function
//                                 | "test" string block )
Declaration Grammar::declaration() {
  using Is = Declaration::Kind;
  Declaration result{.documentation = peek().documentation};
  while (sees("@")) result.directives.push_back(directive());
  if (result.documentation.empty()) result.documentation = peek().documentation;
  result.is_public = accept("pub");
  if (accept("extern")) {
    do {
      if (peek().kind != Token::Kind::string)
        expected("the provider in quotes", "write `extern \"libname.so\" fn ...`");
      result.providers.push_back(leaf(Kind::string));
    } while (accept(","));
    if (!sees("fn")) expected("`fn`");
  }
  if (!result.directives.empty() && !sees("fn") && !sees("test")) expected("a function");
  const auto starts = [&](std::string_view word, Is kind) {
    if (!accept(word)) return false;
    if (kind == Is::test && peek().kind != Token::Kind::string) expected("a name in quotes");
    const Node title = kind == Is::test ? leaf(Kind::string) : name();
    result.kind = kind;
    result.name = title.text;
    result.where = title.where;
    return true;
  };
  if (starts("fn", Is::function)) {
    function(result);
  } else if (starts("test", Is::test)) {
    result.body = block();
  } else if (starts("struct", Is::structure)) {
    expect("{");
    comma_list("}", [&] {
      Node field = name();
      expect(":");
      result.parameters.push_back({std::move(field), type()});
    });
  } else if (starts("const", Is::constant)) {
    if (accept(":")) result.type = type();
    expect("=");
    result.body = expression();
    expect(";");
  } else if (starts("tune", Is::tune)) {
    expect("in");
    if (!sees("[") || sees("]", 1)) expected("the choices, as in `[16, 8, 32]`");
    result.body = primary();
    if (accept("where")) result.condition = expression();
    expect(";");
  } else if (starts("import", Is::import)) {
    expect(";");
  } else {
    expected("`fn`, `struct`, `const`, `tune`, `import` or `test`",
             sees("let") || sees("var") ? "there are no global variables: use `const`" : "");
  }
  return result;
}

// function = ("<" name,* ">")? "(" parameter,* ")" ("->" type)? (block | ";")
void Grammar::function(Declaration& declaration) {
  if (accept("<")) comma_list(">", [&] { declaration.type_parameters.push_back(name().text); });
  expect("(");
  comma_list(")", [&] { declaration.parameters.push_back(parameter()); });
  if (accept("->")) declaration.type = type();
  if (!declaration.is_extern() || !accept(";")) declaration.body = block();
}

// parameter = ("inout" | "const")? name ":" ("inout"? type ("=" expression)? | function_type)
Parameter Grammar::parameter() {
  Parameter result;
  result.is_inout = accept("inout");
  result.is_const = !result.is_inout && accept("const");
  result.name = name();
  expect(":");
  result.is_inout = result.is_inout || (!result.is_const && accept("inout"));
  if (!result.is_inout && !result.is_const && sees("fn")) {
    result.type = function_type();
    return result;
  }
  result.type = type();
  if (!result.is_inout && accept("=")) result.default_value = expression();
  return result;
}

// directive = "@" name ("(" expression,* ")")?
Node Grammar::directive() {
  const Location first = take().where;
  const Node word = name();
  std::vector<Node> arguments;
  if (peek().where.begin == word.where.end && accept("(")) {
    comma_list(")", [&] { arguments.push_back(expression()); });
  }
  return make(Kind::directive, first, word.text, std::move(arguments));
}

// block = "{" statement* expression? "}"
Node Grammar::block() {
  const Location first = peek().where;
  expect("{");
  std::vector<Node> children;
  Node value;
  while (!accept("}")) {
    if (peek().kind == Token::Kind::end) {
      throw Diagnostic("syntax", first, "this `{` is never closed");
    }
    Node next = statement();
    const std::string& ending = tokens_[at_ - 1].text;
    const bool is_braced = next.kind >= Kind::conditional;
    if (sees("}") && ending != ";" && (!is_braced || gives_value(next))) {
      value = std::move(next);
    } else {
      children.push_back(std::move(next));
    }
  }
  children.push_back(std::move(value));
  return make(Kind::block, first, "", std::move(children));
}

// statement = directive statement | block | conditional | binding | range_loop
//           | "while" expression block | ("break" | "continue" | "return" expression?) ";"
//           | assignment_or_expression
Node Grammar::statement() {
  const Nested nested(*this);
  const Location first = peek().where;
  if (sees("@")) {
    Node head = directive();
    return join(Kind::directed, first, "", std::move(head), statement());
  }
  if (sees("{")) return block();
  if (sees("if")) return conditional();
  if (sees("let") || sees("var") || sees("const")) return binding();
  if (sees("for") || sees("parallel")) return range_loop();
  if (accept("while")) {
    Node condition = header_expression();
    return join(Kind::while_loop, first, "", std::move(condition), block());
  }
  if (sees("break") || sees("continue") || sees("return")) {
    const std::string& word = take().text;
    Node jump =
        join(Kind::jump, first, word, word == "return" && !sees(";") ? expression() : Node());
    expect(";");
    return jump;
  }
  return assignment_or_expression();
}

// binding = ("let" | "var" | "const") pattern (":" type)? ("=" expression)? ";"
Node Grammar::binding() {
  const Token& word = take();
  if (sees("mut") && peek(1).kind == Token::Kind::name) {
    expected("a name", "a variable that can be assigned is declared with `var`");
  }
  Node names = word.text == "const" ? name() : pattern();
  Node declared = accept(":") ? type() : Node();
  Node value;
  if (word.text != "var" || !declared || !sees(";")) {
    expect("=");
    value = expression();
  }
  Node result = join(Kind::binding, word.where, word.text, std::move(names), std::move(declared),
                     std::move(value));
  expect(";");
  return result;
}

// pattern = name | "(" pattern,* ")"
Node Grammar::pattern() {
  const Nested nested(*this);
  const Location first = peek().where;
  if (!accept("(")) return name();
  std::vector<Node> parts;
  comma_list(")", [&] { parts.push_back(pattern()); });
  return make(Kind::tuple, first, "", std::move(parts));
}

// range_loop = ("for" | "parallel") range,+ block
// range      = name "in" expression (".." | "..=") expression ("by" expression)?
Node Grammar::range_loop() {
  const Token& word = take();
  std::vector<Node> children;
  do {
    if (children.size() == max_ranges) expected("`{`", "a loop has at most 8 ranges");
    Node variable = name();
    const Location first = variable.where;
    expect("in");
    Node begin = header_expression();
    if (!sees("..") && !sees("..=")) expected("`..`", "a loop runs over a range, as in `0..n`");
    const std::string& dots = take().text;
    Node end = header_expression();
    Node step = accept("by") ? header_expression() : Node();
    children.push_back(join(Kind::range, first, dots, std::move(variable), std::move(begin),
                            std::move(end), std::move(step)));
  } while (accept(","));
  children.push_back(block());
  return make(Kind::range_loop, word.where, word.text, std::move(children));
}

// assignment_or_expression = expression (("=" | operator "=") expression)? ";"
Node Grammar::assignment_or_expression() {
  Node result = expression();
  if (peek().kind == Token::Kind::symbol && peek().text.ends_with('=') && !sees("..=")) {
    const Location first = result.where;
    std::string operation = take().text;
    operation.pop_back();
    Node value = expression();
    result = join(Kind::assignment, first, operation, std::move(result), std::move(value));
  } else if (sees("}")) {
    return result;
  }
  expect(";");
  return result;
}

}  // namespace treadle::syntax
