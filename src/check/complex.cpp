// Complex numbers. What treats the two parts alike is a primitive; the rest is in lib/complex.tdl.
#include <fmt/core.h>

#include <algorithm>

#include "base/leaves.hpp"
#include "check/scope.hpp"

namespace treadle::check {

using ir::Op;

Term as_complex(Term term) {
  if (term.type.kind != Type::Kind::scalar || !is_float(term.type.scalar)) return term;
  const Location where = term.where;
  Type type = Type::complex_of(term.type.scalar, term.type.shape);
  Term zero = constant_term(scalar_value(type.scalar, 0), where);
  return make_term(Kind::complex, std::move(type), where, std::move(term), std::move(zero));
}

Term Scope::complex_number(const Node& node, Scalar part) {
  const Nodes nodes = arguments_of(node, 1, 2);
  const Type real = Type::of(part);
  std::vector<Term> parts;
  for (const Node* argument : nodes) {
    Term value = expression(*argument, nodes.size() == 2 ? &real : nullptr);
    if (value.type.kind != Type::Kind::scalar && (!value.type.is_complex() || nodes.size() == 2))
      mismatch(value, nodes.size() == 2 ? "a real number" : "a number");
    parts.push_back(converted(std::move(value), part));
  }
  if (parts.size() == 2) {
    Type type = Type::complex_of(part, broadcast(parts, node.where));
    return {Kind::complex, std::move(type), node.where, std::move(parts)};
  }
  // The result is a new value, and so no place, even when nothing changes.
  Term value = as_complex(std::move(parts[0]));
  Type type = value.type;
  Term copy = make_term(Kind::primitive, std::move(type), node.where, std::move(value));
  copy.op = Op::convert;
  return copy;
}

std::optional<Term> Scope::complex_operation(Op op, std::vector<Term>& operands, const Node& node) {
  static const std::map<Op, std::string> written_in_library{{Op::multiply, "multiply"},
                                                            {Op::divide, "divide"},
                                                            {Op::abs, "abs"},
                                                            {Op::sqrt, "sqrt"},
                                                            {Op::equal, "equal"},
                                                            {Op::not_equal, "not_equal"},
                                                            {Op::fma, "fma"}};
  const auto is_real = [](const Term& term) { return term.type.kind == Type::Kind::scalar; };
  const auto is_other = [&](const Term& term) { return !is_real(term) && !term.type.is_complex(); };
  if (std::all_of(operands.begin(), operands.end(), is_real) ||
      std::any_of(operands.begin(), operands.end(), is_other)) {
    return std::nullopt;
  }
  const bool scales = (op == Op::multiply && is_real(operands[0])) ||
                      ((op == Op::multiply || op == Op::divide) && is_real(operands[1]));
  if (const auto found = written_in_library.find(op); !scales && found != written_in_library.end())
    return complex_function(found->second, std::move(operands), node);
  if (!scales && op != Op::add && op != Op::subtract && op != Op::negate && op != Op::select)
    return std::nullopt;
  for (Term& operand : operands) {
    if (!scales) operand = as_complex(std::move(operand));
  }
  Type type = Type::complex_of(operands.back().type.scalar, broadcast(operands, node.where));
  Term term{Kind::primitive, std::move(type), node.where, std::move(operands)};
  term.op = op;
  return term;
}

Term Scope::complex_function(const std::string& name, std::vector<Term> operands,
                             const Node& node) {
  const Definition function = in_library("complex", "complex_" + name);
  const Type type = Type::complex_of(operands[0].type.scalar);
  if (!function) {
    throw Diagnostic("bad-operand", node.where,
                     fmt::format("`{}` takes floats, not `{}`", name, type.spelling()));
  }
  return finish_call(function, std::move(operands), {{{"C", type}}}, node);
}

}  // namespace treadle::check
