// The checking of one function or constant, shared by the files that implement it.
#pragma once

#include <variant>

#include "check/checker.hpp"

namespace treadle::check {

template <class... Terms>
Term make_term(Kind kind, Type type, Location where, Terms... operands) {
  Term term{kind, std::move(type), where};
  (term.operands.push_back(std::move(operands)), ...);
  return term;
}

/// The term for a scalar value.
Term constant_term(Value value, Location where);
std::optional<std::int64_t> integer_of(const Term& term);
/// `term`, or each part of it if it is complex, element by element as another scalar type.
Term converted(Term term, Scalar type);
/// `term` as `type`, by the implicit conversions alone. Extents may be left to check at run time.
Term coerced(Term term, const Type& type);
/// A float `term` as a complex one. Any other stays as it is.
Term as_complex(Term term);
/// Whether `term` itself asks about the device or calls a provider.
bool needs_run(const Term& term);
Shape broadcast(const std::vector<Term>& terms, Location where);
void require_within_limits(const Type& type, Location where);
[[noreturn]] void mismatch(const Term& found, std::string_view wanted, std::string hint = {});

/// The numbers that an operation takes.
enum class Domain { any, number, integer, bits, real };

class Scope {
 public:
  using Node = syntax::Node;

  Scope(Checker& checker, const Module& module, Instance& instance, TypeBindings types)
      : checker_(checker), module_(module), instance_(instance), types_(std::move(types)) {}

  // functions.cpp
  void function(const syntax::Declaration& declaration, const Specialisation& specialisation,
                const std::vector<Location>& arguments);
  // lambdas.cpp
  void lambda(const Closure& closure, const Type& signature, const Type& captures);
  // types.cpp
  Type structure(const syntax::Declaration& declaration);
  Type outline(const syntax::Declaration& function, const Node& type);
  // constants.cpp
  Constant constant(const Node& declared, const Node& value);
  Constant constant_as(const Type& type, const Node& value);
  /// Makes the fields of `device` constants, as they are in a `tune`.
  void let_device_be_known();

 private:
  /// A type, and the expressions for its extents.
  struct SizedType {
    Type type;
    Term sizes;
  };
  /// A function that has a local name or is an argument.
  struct Callable {
    const Closure* closure = nullptr;
    Term captures;
    SizedType signature;  ///< for a parameter, what it was declared as
  };
  /// A local name: a variable's number, a constant, a captured value or a function.
  using Meaning = std::variant<std::size_t, Constant, Term, Callable>;
  using Nodes = std::vector<const Node*>;
  using Extent = std::function<Term(const Node&)>;

  /// Counts the terms being checked, and refuses source that nests past the limit.
  class Deeper {
   public:
    Deeper(Checker& checker, const Location& where);
    Deeper(const Deeper&) = delete;
    ~Deeper() { --depth_; }

   private:
    int& depth_;
  };

  // names.cpp
  const Meaning* local(const std::string& name) const;
  std::size_t declare(const Node& name, Type type, Variable::Role role);
  /// The declaration that a name, or `module.name`, stands for, if it is no local name.
  Definition global(const Node& node) const;
  Definition in_library(const std::string& module, const std::string& name) const;
  const Constant* named_constant(const Node& node);
  [[noreturn]] void unknown_name(const Node& node, std::string_view what) const;

  // types.cpp
  Type named_type(const Node& node);
  std::optional<Type> type_called(const Node& name);
  SizedType sized_type(const Node& node);
  SizedType sized_type(const Node& node, const Extent& extent);
  Term size(const Node& node);
  Term conformed(const Node& value, const SizedType& declared);

  // constants.cpp
  Literal literal_kind(const Node& node);
  Term integer_literal(Bits magnitude, bool is_negative, const Node& node, const Type* hint);
  Term real_literal(const std::string& digits, const Node& node, const Type* hint);
  Term number(const Node& node, bool is_negative, const Type* hint);
  Term use_constant(const Constant& constant, const Node& node, const Type* hint);
  std::optional<Value> value_now(const Term& term);
  Constant required_constant(const Term& term);

  // expressions.cpp
  /// `hint` is the type that the context wants, if it is known. It guides literals and no more.
  Term expression(const Node& node, const Type* hint = nullptr);
  Term any_expression(const Node& node, const Type* hint);
  Term expression_as(const Node& node, const Type& type);
  Term name(const Node& node, const Type* hint);
  Term member(const Node& node, const Type* hint);
  Term index(const Node& node);
  Term integer(const Node& node);
  Term tuple(const Node& node, const Type* hint);
  Term array(const Node& node, const Type* hint);
  Term record(const Node& node);
  Term conditional(const Node& node, const Type* hint);

  // operators.cpp
  /// Checks operands that must share an element type, and converts them to it.
  std::vector<Term> alike(const Nodes& nodes, const Type* hint, bool is_arithmetic);
  Term primitive(ir::Op op, Domain domain, std::vector<Term> operands, const Node& node);
  Term unary(const Node& node, const Type* hint);
  Term binary(const Node& node, const Type* hint);
  Term operation(const std::string& symbol, const Node& left, const Node& right, const Node& node,
                 const Type* hint);
  Term shift(ir::Op op, const Node& value, const Node& count, const Node& node, const Type* hint);

  // complex.cpp
  Term complex_number(const Node& node, Scalar part);
  std::optional<Term> complex_operation(ir::Op op, std::vector<Term>& operands, const Node& node);
  Term complex_function(const std::string& name, std::vector<Term> operands, const Node& node);

  // lambdas.cpp
  const Callable* callable_named(const Node& node) const;
  Callable capture(const Node& lambda);
  /// The argument `node` for a parameter that is a function of `count` arguments.
  Callable function_argument(const Node& node, std::size_t count);
  Term call_closure(Callable callable, const Node& node);

  // accumulations.cpp
  void mark_associative(const syntax::Declaration& declaration);
  static Term update_or_assignment(Term place, Term value, bool is_compound, const Location& where);
  Term fold(const Node& node);

  // foreign.cpp
  std::string symbol_of(const syntax::Declaration& declaration);
  Term extern_body(const syntax::Declaration& declaration, Term fallback);
  Term is_provided(const Node& node);

  // calls.cpp
  Term call(const Node& node, const Type* hint);
  Term call_function(Definition function, const Node& node, const Type* hint);
  std::vector<Term> arguments(Definition function, const Node& node, const Type* hint,
                              Specialisation& chosen);
  Term finish_call(Definition function, std::vector<Term> arguments, Specialisation chosen,
                   const Node& node);
  Term maths(const Node& node, const Type* hint);
  void require_inout(const Term& argument, const Type& wanted) const;
  void require_place(const Term& term, std::string_view action) const;

  // builtins.cpp
  std::optional<Term> builtin(const Node& node, const Type* hint);
  static bool keeps_literals(const std::string& name);
  static std::vector<std::string> builtin_names();
  static Nodes arguments_of(const Node& call, std::size_t least, std::size_t most);
  Term array_argument(const Node& node, const Type* hint = nullptr);
  Term reduction(const Node& node, const Type* hint);
  Term shape_builtin(const Node& node, const Type* hint);
  Term conversion(const Node& node, const Type& type);

  // messages.cpp
  Term message(const Node& node);

  // bits.cpp
  Term bitcast(const Node& node);
  Term packed_bytes(ir::Op op, const Node& node, const Type* hint);

  // atomics.cpp
  static std::vector<std::string> atomic_names();
  std::optional<Term> atomic(const Node& node);

  // statements.cpp
  Term block(const Node& node, const Type* hint, bool gives_value);
  Term statement(const Node& node);
  Term binding(const Node& node);
  void bind(const Node& pattern, Term value, Variable::Role role, Term& block);
  Term assignment(const Node& node);
  Term loop_body(const Node& node, bool is_parallel);
  Term range_loop(const Node& node);
  Term jump(const Node& node);

  // directives.cpp
  Term directed(const Node& node);
  void apply_directive(const Node& directive, Mode& mode, Term* statement);

  Checker& checker_;
  const Module& module_;
  Instance& instance_;
  TypeBindings types_;
  std::vector<std::pair<std::string, Meaning>> locals_;
  std::map<std::string, Constant> device_;
  std::map<const Node*, Literal> literal_kinds_;
  std::vector<bool> loop_is_parallel_;
  std::vector<Location> returns_;
};

}  // namespace treadle::check
