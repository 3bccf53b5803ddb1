// Unary and binary operators, and how their operands come to one type.
#include <fmt/core.h>

#include <algorithm>

#include "check/scope.hpp"

namespace treadle::check {
namespace {

using ir::Op;

Scalar common_type(Scalar so_far, const Term& next, bool is_arithmetic) {
  const Scalar other = next.type.scalar;
  const bool mixes_u32 =
      (so_far == Scalar::u32 && is_signed(other)) || (other == Scalar::u32 && is_signed(so_far));
  if (!(is_arithmetic && mixes_u32)) {
    if (widens_to(so_far, other)) return other;
    if (widens_to(other, so_far)) return so_far;
  }
  const bool is_fraction = next.kind == Kind::constant && is_float(other) && is_integer(so_far);
  throw Diagnostic(
      "mixed-types", next.where,
      fmt::format("cannot combine `{}` with {}", name_of(so_far),
                  is_fraction ? "a float" : fmt::format("`{}`", name_of(other))),
      is_fraction ? "convert the integer with `f32(...)` or `f64(...)`"
                  : fmt::format("convert one of them, as in `{}(...)`",
                                name_of(is_float(other) && !is_float(so_far) ? other : so_far)));
}

Type common_complex_type(const Type& so_far, const Term& next) {
  if (so_far.scalar == next.type.scalar) return Type::complex_of(so_far.scalar);
  throw Diagnostic("mixed-types", next.where,
                   fmt::format("cannot combine `{}` with `{}`", so_far.spelling(),
                               next.type.element().spelling()),
                   "`c32` goes with `f32`, and `c64` with `f64`: convert one of them");
}

}  // namespace

std::vector<Term> Scope::alike(const Nodes& nodes, const Type* hint, bool is_arithmetic) {
  std::vector<Term> terms(nodes.size());
  std::optional<Type> element;
  const auto take = [&](std::size_t i, const Type* wanted) {
    const Term& term = terms[i] = expression(*nodes[i], wanted);
    if (!element) {
      element = term.type.element();
    } else if (element->kind == Type::Kind::scalar && term.type.kind == Type::Kind::scalar) {
      element->scalar = common_type(element->scalar, term, is_arithmetic);
    } else if (element->fields.empty() && term.type.fields.empty()) {
      element = common_complex_type(*element, term);
    }
  };
  // Operands with a type of their own settle it for the literals, and reals for the integers.
  for (const Literal kind : {Literal::no, Literal::real, Literal::integer}) {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (!terms[i] && literal_kind(*nodes[i]) == kind) take(i, element ? &*element : hint);
    }
  }
  for (Term& term : terms) {
    if (element->kind == Type::Kind::scalar && term.type.kind == Type::Kind::scalar) {
      term = converted(std::move(term), element->scalar);
    } else if (element->is_complex() && !is_arithmetic) {
      term = as_complex(std::move(term));
    }
  }
  return terms;
}

Term Scope::primitive(Op op, Domain domain, std::vector<Term> operands, const Node& node) {
  static constexpr std::array names{"numbers or bools", "numbers", "integers", "integers or bools",
                                    "floats"};
  if (auto term = complex_operation(op, operands, node)) return std::move(*term);
  for (const Term& operand : operands) {
    const Scalar type = operand.type.scalar;
    const std::array fits{true, type != Scalar::boolean, is_integer(type), !is_float(type),
                          is_float(type)};
    if (operand.type.kind == Type::Kind::scalar && fits[static_cast<int>(domain)]) continue;
    const std::string& title = node.kind == syntax::Kind::call ? node[0].text : node.text;
    throw Diagnostic(
        "bad-operand", operand.where,
        fmt::format("`{}` takes {}{}, not `{}`", title,
                    operand.type.is_complex() && domain == Domain::number ? "real " : "",
                    names[static_cast<int>(domain)], operand.type.spelling()),
        domain == Domain::real && is_integer(type) ? "convert it with `f32(...)` or `f64(...)`"
        : title == "^" && is_float(type)           ? "a power is written `pow(x, y)`"
                                                   : "");
  }
  const bool compares = info(op).typing == ir::Typing::compares;
  Type type = Type::of(compares ? Scalar::boolean : operands.back().type.scalar,
                       broadcast(operands, node.where));
  Term term{Kind::primitive, std::move(type), node.where, std::move(operands)};
  term.op = op;
  return term;
}

Term Scope::unary(const Node& node, const Type* hint) {
  const bool negates = node.text == "-";
  if (negates && (node[0].kind == syntax::Kind::integer || node[0].kind == syntax::Kind::real)) {
    return number(node, true, hint);
  }
  return primitive(negates ? Op::negate : Op::bit_not, negates ? Domain::number : Domain::bits,
                   alike({&node[0]}, hint, true), node);
}

Term Scope::binary(const Node& node, const Type* hint) {
  if (node.text != "&&" && node.text != "||")
    return operation(node.text, node[0], node[1], node, hint);
  const Type boolean = Type::of(Scalar::boolean);
  const auto side = [&](const Node& part) {
    Term term = expression(part);
    if (term.type.is_array())
      mismatch(term, "`bool`", "use `&` and `|` on arrays, or `any` and `all`");
    return coerced(std::move(term), boolean);
  };
  Term left = side(node[0]);
  Term taken = side(node[1]);
  Term otherwise = constant_term(Value::of(node.text == "||"), node.where);
  if (node.text == "||") std::swap(taken, otherwise);
  return make_term(Kind::conditional, boolean, node.where, std::move(left), std::move(taken),
                   std::move(otherwise));
}

Term Scope::operation(const std::string& symbol, const Node& left, const Node& right,
                      const Node& node, const Type* hint) {
  struct Entry {
    Op op;
    Domain domain;
  };
  static const std::map<std::string, Entry> table{
      {"+", {Op::add, Domain::number}},         {"-", {Op::subtract, Domain::number}},
      {"*", {Op::multiply, Domain::number}},    {"/", {Op::divide, Domain::number}},
      {"%", {Op::remainder, Domain::number}},   {"&", {Op::bit_and, Domain::bits}},
      {"|", {Op::bit_or, Domain::bits}},        {"^", {Op::bit_xor, Domain::bits}},
      {"==", {Op::equal, Domain::any}},         {"!=", {Op::not_equal, Domain::any}},
      {"<", {Op::less, Domain::number}},        {">", {Op::less, Domain::number}},
      {"<=", {Op::less_equal, Domain::number}}, {">=", {Op::less_equal, Domain::number}}};
  if (symbol == "<<" || symbol == ">>") {
    return shift(symbol == "<<" ? Op::shift_left : Op::shift_right, left, right, node, hint);
  }
  const auto [op, domain] = table.at(symbol);
  const bool compares = info(op).typing == ir::Typing::compares;
  Term term =
      primitive(op, domain, alike({&left, &right}, compares ? nullptr : hint, !compares), node);
  term.is_mirrored = symbol[0] == '>';
  return term;
}

Term Scope::shift(Op op, const Node& value, const Node& count, const Node& node, const Type* hint) {
  std::vector<Term> operands;
  operands.push_back(expression(value, hint));
  operands.push_back(expression(count));
  Term term = primitive(op, Domain::integer, std::move(operands), node);
  term.type.scalar = term[0].type.scalar;
  term.operands[1] = converted(std::move(term.operands[1]), term.type.scalar);
  return term;
}

}  // namespace treadle::check
