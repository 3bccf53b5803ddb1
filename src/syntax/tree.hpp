// The syntax tree: what was written, with no meaning attached.
#pragma once

#include <string>
#include <vector>

#include "base/source.hpp"

namespace treadle::syntax {

/// Beside each kind stand its text and its children; a part marked `?` may be `absent`.
enum class Kind {
  absent,

  named_type,     // text; a child names the module
  array_type,     // sizes..., element
  tuple_type,     // parts, each `labelled` or none
  function_type,  // parameters, each `labelled` "inout" or ""; result?

  integer,      // text
  real,         // text
  boolean,      // text
  string,       // text
  name,         // text
  member,       // text; object
  index,        // array, subscripts...
  slice,        // ".." or "..="; begin?, end?
  call,         // callee, list of types, arguments...
  unary,        // operator; operand
  binary,       // operator; left, right
  tuple,        // parts
  array,        // elements
  record,       // named_type, labelled...
  lambda,       // parameters, each `labelled` with a type?; body
  conditional,  // condition, block, block or conditional?

  block,       // statements..., value?
  binding,     // "let", "var" or "const"; name or tuple of them, type?, value?
  assignment,  // the operator of a compound one; target, value
  while_loop,  // condition, block
  range_loop,  // "for" or "parallel"; ranges..., block
  range,       // ".." or "..="; name, begin, end, step?
  jump,        // "break", "continue" or "return"; value?
  directed,    // directive, statement

  directive,  // text; arguments
  labelled,   // text; value or type
  list,
};

struct Node {
  Kind kind = Kind::absent;
  Location where;
  std::string text;
  std::vector<Node> children;
  int height = 0;

  explicit operator bool() const { return kind != Kind::absent; }
  const Node& operator[](std::size_t index) const { return children[index]; }
  const Node& last() const { return children.back(); }
};

struct Parameter {
  Node name;
  Node type;
  Node default_value;
  bool is_inout = false;
  bool is_const = false;
};

struct Declaration {
  enum class Kind { import, constant, tune, structure, function, test };

  Kind kind = Kind::function;
  std::string name;
  Location where;  ///< of the name
  bool is_public = false;
  std::string documentation;
  std::vector<Node> directives;
  std::vector<std::string> type_parameters;
  std::vector<Parameter> parameters;  ///< or the fields of a struct
  Node type;                          ///< of a constant or a result
  Node body;                          ///< a block, a constant's value, or a tune's array of choices
  Node condition;                     ///< the `where` of a tune
  std::vector<Node> providers;        ///< the texts after `extern`; the body may then be absent

  bool is_extern() const { return !providers.empty(); }
};

}  // namespace treadle::syntax
