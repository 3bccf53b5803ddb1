// The checked program: names resolved, generics instantiated, conversions written out.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "ir/function.hpp"
#include "treadle/value.hpp"

namespace treadle::check {

struct Instance;

/// Beside each kind stand its operands; one marked `?` may be `absent`.
enum class Kind {
  absent,

  constant,     // `value`
  variable,     // `number`
  field,        // record or complex; `number`
  index,        // array, subscripts...
  slice,        // begin?, end?
  primitive,    // operands; `op`, element by element
  complex,      // real part, imaginary part?: element by element; the one is both if it is alone
  repack,       // value: its bits as numbers of another width, along the last axis
  call,         // arguments; `callee`
  mapped_call,  // the same, element by element
  record,       // fields
  captures,     // the variables that a lambda reads, as a record of views
  array,        // elements
  conditional,  // condition, block, block?
  reduce,       // array, first?; `op`
  fold,         // array, first, captures?; `callee`
  extent,       // array; `number` is the axis
  transpose,    // array
  reshape,      // array, extents...
  zeros,        // sizes
  conform,      // value, sizes: the value, after a check that it has those sizes
  device,       // `op` is the property
  atomic,       // place, expected?, value; `op`, and `combine` for `Op::atomic`
  exchange,     // place, value
  foreign,      // arguments; `routine`
  is_provided,  // `routine`

  sizes,     // for an array type its extents, each `absent` when free; for a tuple, sizes?...
  new_size,  // in a parameter's sizes: binds the variable `number`

  block,       // statements..., value?
  bind,        // value; the variable `number`
  assign,      // place, value
  update,      // place, value; `op`
  combine,     // place, value; `callee`, for each position of the first `number` axes
  swap,        // place, place
  assertion,   // condition, values...; `pieces`
  print,       // values...; `pieces`
  while_loop,  // condition, block
  for_loop,    // ranges..., block
  parallel,    // ranges..., block; `number` is 1 under `@distributed`
  range,       // begin, end, step?; the variable `number`; `is_inclusive`
  leave_loop,
  next_iteration,
  leave_function,  // value?
  directed,        // statement; `mode`
};

/// What directives change for the code they cover.
struct Mode {
  std::optional<bool> is_fast;
  bool is_unchecked = false;
  const std::string* region = nullptr;  ///< the name that `@profile` gives, in the syntax tree
};

struct Term {
  Kind kind = Kind::absent;
  Type type;
  Location where;
  std::vector<Term> operands;
  ir::Op op = ir::Op::add;
  ir::Op combine = ir::Op::add;
  std::size_t number = 0;
  Value value;
  const Instance* callee = nullptr;
  const Instance* fast_callee = nullptr;   ///< stands in for `callee` under `@fast`
  std::shared_ptr<const Routine> routine;  ///< without its passing and place
  std::vector<std::string> pieces;         ///< the text around the values of a message
  Mode mode;
  ir::Pins pins;
  std::vector<Term> promised;  ///< the variables that `@disjoint` names
  bool is_inclusive = false;
  bool is_unfilled = false;     ///< zeros that the author promises not to read
  bool is_unbroadcast = false;  ///< the operands must have the very same shape
  bool is_mirrored = false;     ///< the operands are exchanged after evaluation, as for `a > b`

  explicit operator bool() const { return kind != Kind::absent; }
  const Term& operator[](std::size_t index) const { return operands[index]; }
};

struct Variable {
  enum class Role { fixed, assignable, parameter, inout, loop_index, size, captures };

  std::string name;
  Type type;
  Role role = Role::fixed;
  Location where;
  /// Whether one pass at most reads its elements, so that they can be computed there.
  bool is_read_once = false;
  /// The variables that may be assigned while it is still needed, if that is known.
  std::optional<std::set<std::size_t>> changed_meanwhile;

  bool is_assignable() const { return role == Role::assignable || role == Role::inout; }
};

/// A function checked for one choice of its type parameters, constants and constant sizes.
struct Instance {
  struct Parameter {
    std::size_t variable;
    Term sizes;
  };

  std::string name;
  Location where;
  Mode mode;
  std::vector<Variable> variables;
  std::vector<Parameter> parameters;
  Type result;
  Term result_sizes;
  Term body;
  bool returns_early = false;  ///< it has a `return` that is not its last statement
  bool is_associative = false;
  bool is_commutative = false;
  bool is_lambda = false;  ///< its last parameter is a tuple of what it captures
  bool is_extern = false;
  bool needs_run = false;  ///< it asks about the device or calls a provider, so gives no constant

  const Variable& parameter(std::size_t index) const {
    return variables[parameters[index].variable];
  }
};

/// Whether `term` or a term inside it matches. Callees are not entered.
bool contains(const Term& term, const std::function<bool(const Term&)>& matches);
/// Whether evaluating `term` can assign to a variable.
bool may_assign(const Term& term);
/// Whether `op` is one by which iterations may accumulate, in any order.
bool commutes(ir::Op op);
/// Whether `term` itself assigns to its operand of this number.
bool assigns_operand(const Term& term, std::size_t operand);
/// The variable, or else the value, that `place` is a part or a view of.
const Term& root_of(const Term& place);

}  // namespace treadle::check
