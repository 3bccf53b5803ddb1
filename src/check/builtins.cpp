// The functions that the compiler knows itself. The others in scope are in lib/.
#include <fmt/core.h>

#include <algorithm>

#include "check/scope.hpp"

namespace treadle::check {
namespace {

using ir::Op;
using Is = syntax::Kind;

struct Elementwise {
  Op op;
  Domain domain;
};

const std::map<std::string, Elementwise> elementwise{
    {"min", {Op::min, Domain::number}},
    {"max", {Op::max, Domain::number}},
    {"abs", {Op::abs, Domain::number}},
    {"fma", {Op::fma, Domain::number}},
    {"sqrt", {Op::sqrt, Domain::real}},
    {"floor", {Op::floor, Domain::real}},
    {"ceil", {Op::ceil, Domain::real}},
    {"round", {Op::round, Domain::real}},
    {"trunc", {Op::trunc, Domain::real}},
    {"count_ones", {Op::count_ones, Domain::integer}},
    {"leading_zeros", {Op::leading_zeros, Domain::integer}},
    {"multiply_high", {Op::multiply_high, Domain::integer}}};

const std::map<std::string, Op> on_bytes{{"dot_bytes", Op::dot_bytes},
                                         {"abs_diff_bytes", Op::abs_diff_bytes},
                                         {"permute_bytes", Op::permute_bytes}};

/// For lib/fast32.tdl alone.
const std::map<std::string, Op> hardware{{"rough_log2", Op::rough_log2},
                                         {"rough_exp2", Op::rough_exp2},
                                         {"rough_sin", Op::rough_sin},
                                         {"rough_cos", Op::rough_cos}};

}  // namespace

bool Scope::keeps_literals(const std::string& name) {
  return name == "select" || name == "clamp" || (elementwise.contains(name) && name != "sqrt");
}

std::vector<std::string> Scope::builtin_names() {
  std::vector<std::string> names{
      "clamp",   "select", "sum",    "dot",   "any",     "all",         "len",    "transpose",
      "reshape", "swap",   "assert", "print", "bitcast", "rotate_left", "reduce", "is_provided"};
  for (const auto& entry : on_bytes) names.push_back(entry.first);
  for (const auto& entry : elementwise) names.push_back(entry.first);
  for (std::string& name : atomic_names()) names.push_back(std::move(name));
  return names;
}

std::optional<Term> Scope::builtin(const Node& node, const Type* hint) {
  const std::string& name = node[0].text;
  if (name == "bitcast") return bitcast(node);
  const bool has_one_argument = node.children.size() == 3;
  if (name == "sum" || name == "dot" || name == "any" || name == "all" ||
      ((name == "min" || name == "max") && has_one_argument)) {
    return reduction(node, hint);
  }
  if (!node[1].children.empty()) {
    const std::vector<std::string> names = builtin_names();
    if (std::count(names.begin(), names.end(), name) == 0) return std::nullopt;
    throw Diagnostic("argument-count", node.where, fmt::format("`{}` takes no types", name));
  }
  if (const auto type = type_called(node[0]); type && (type->is_scalar() || type->is_complex()))
    return conversion(node, *type);
  if (name == "reduce") return fold(node);
  if (name == "is_provided") return is_provided(node);
  if (const auto found = on_bytes.find(name); found != on_bytes.end())
    return packed_bytes(found->second, node, hint);
  if (const auto found = elementwise.find(name); found != elementwise.end()) {
    const auto [op, domain] = found->second;
    const Type f64 = Type::of(Scalar::f64);
    if (domain == Domain::real && (hint == nullptr || !is_float(hint->scalar))) hint = &f64;
    const std::size_t count = info(op).arity;
    return primitive(op, domain, alike(arguments_of(node, count, count), hint, true), node);
  }
  if (const auto found = hardware.find(name); found != hardware.end() && module_.name == "fast32") {
    return primitive(found->second, Domain::real, alike(arguments_of(node, 1, 1), hint, true),
                     node);
  }
  if (name == "clamp") {
    std::vector<Term> terms = alike(arguments_of(node, 3, 3), hint, true);
    Term raised = primitive(Op::max, Domain::number, {terms[0], terms[1]}, node);
    return primitive(Op::min, Domain::number, {std::move(raised), terms[2]}, node);
  }
  if (name == "select") {
    const Nodes nodes = arguments_of(node, 3, 3);
    Term condition = expression(*nodes[0]);
    const Type flags = Type::of(Scalar::boolean, condition.type.shape);
    std::vector<Term> terms = alike({nodes[1], nodes[2]}, hint, false);
    terms.insert(terms.begin(), coerced(std::move(condition), flags));
    return primitive(Op::select, Domain::any, std::move(terms), node);
  }
  if (name == "rotate_left") {
    const Nodes nodes = arguments_of(node, 2, 2);
    return shift(Op::rotate_left, *nodes[0], *nodes[1], node, hint);
  }
  if (name == "swap") {
    const Nodes nodes = arguments_of(node, 2, 2);
    Term first = expression(*nodes[0]);
    Term second = expression(*nodes[1]);
    require_place(first, "swap");
    require_place(second, "swap");
    if (first.type.scalar != second.type.scalar || first.type.kind != second.type.kind)
      mismatch(second, "`" + first.type.spelling() + "`");
    second = coerced(std::move(second), first.type);
    return make_term(Kind::swap, {}, node.where, std::move(first), std::move(second));
  }
  if (name == "len" || name == "transpose" || name == "reshape") return shape_builtin(node, hint);
  if (name == "assert" || name == "print") return message(node);
  return atomic(node);
}

Term Scope::array_argument(const Node& node, const Type* hint) {
  Term term = expression(node, hint);
  if (!term.type.is_array()) mismatch(term, "an array");
  return term;
}

Term Scope::conversion(const Node& node, const Type& type) {
  if (type.is_complex()) return complex_number(node, type.scalar);
  const Nodes nodes = arguments_of(node, 1, 2);
  // A fault of types, and not of the count, as `C(re, im)` in generic code suits some types.
  if (nodes.size() == 2) {
    throw Diagnostic("type-mismatch", nodes[1]->where,
                     fmt::format("`{}` has no imaginary part", type.spelling()),
                     "only `c32` and `c64` are made of two numbers");
  }
  const Node& argument = *nodes[0];
  const bool needs_u64 = argument.kind == Is::integer && type.scalar == Scalar::u64;
  Term value = expression(argument, needs_u64 ? &type : nullptr);
  if (value.type.is_complex()) mismatch(value, "a real number", "take `.re`, `.im` or `abs`");
  if (value.type.kind != Type::Kind::scalar) mismatch(value, "a number");
  Type result = Type::of(type.scalar, value.type.shape);
  Term term = make_term(Kind::primitive, std::move(result), node.where, std::move(value));
  term.op = Op::convert;
  return term;
}

Term Scope::reduction(const Node& node, const Type* hint) {
  const std::string& name = node[0].text;
  if (node[1].children.size() > 1) {
    throw Diagnostic("argument-count", node.where,
                     fmt::format("`{}` takes at most one type", name));
  }
  const std::size_t count = name == "dot" ? 2 : 1;
  std::vector<Term> terms = alike(arguments_of(node, count, count), hint, true);
  for (Term& term : terms) {
    if (!term.type.is_array()) mismatch(term, "an array");
    if (node[1].children.empty() || term.type.kind == Type::Kind::record) continue;
    const Type total = sized_type(node[1][0]).type;
    const bool is_complex = terms[0].type.is_complex() || terms.back().type.is_complex();
    if (total.is_array() || total.kind != (is_complex ? Type::Kind::complex : Type::Kind::scalar)) {
      mismatch({Kind::absent, total, node[1][0].where},
               is_complex ? "a complex type" : "a type of real number");
    }
    term = converted(std::move(term), total.scalar);
  }
  if (name == "dot") {
    if (terms[0].type.shape.size() != 1) mismatch(terms[0], "an array with one axis");
    Type other = terms[1].type;
    other.shape = terms[0].type.shape;
    terms[1] = coerced(std::move(terms[1]), other);
    terms = {primitive(Op::multiply, Domain::number, std::move(terms), node)};
    terms[0].is_unbroadcast = true;
  }
  const bool is_logical = name == "any" || name == "all";
  if (is_logical) terms[0] = coerced(terms[0], Type::of(Scalar::boolean, terms[0].type.shape));
  const Op op = name == "any"   ? Op::bit_or
                : name == "all" ? Op::bit_and
                : name == "min" ? Op::min
                : name == "max" ? Op::max
                                : Op::add;
  Term term = primitive(op, is_logical ? Domain::bits : Domain::number, std::move(terms), node);
  term.kind = Kind::reduce;
  term.type.shape.clear();
  return term;
}

Term Scope::shape_builtin(const Node& node, const Type* hint) {
  const std::string& name = node[0].text;
  const Nodes nodes = arguments_of(node, name == "reshape" ? 2 : 1,
                                   name == "len"       ? 2
                                   : name == "reshape" ? 9
                                                       : 1);
  Term array = array_argument(*nodes[0], name == "len" ? nullptr : hint);
  Type type = array.type;
  if (name == "len") {
    const Type i64 = Type::of(Scalar::i64);
    const std::size_t axis =
        nodes.size() == 1 ? 0 : constant_as(i64, *nodes[1]).value.as<std::int64_t>();
    if (axis >= type.shape.size()) {
      throw Diagnostic(
          "too-many-indices", node.where,
          fmt::format("`{}` has no axis {}", type.spelling(), static_cast<std::int64_t>(axis)));
    }
    if (type.shape[axis] != any_size && array.kind <= Kind::field) {
      return constant_term(Value::of(type.shape[axis]), node.where);
    }
    Term term = make_term(Kind::extent, i64, node.where, std::move(array));
    term.number = axis;
    return term;
  }
  if (name == "transpose") {
    if (type.shape.size() != 2) mismatch(array, "an array with two axes");
    std::swap(type.shape[0], type.shape[1]);
    return make_term(Kind::transpose, std::move(type), node.where, std::move(array));
  }
  Term term = make_term(Kind::reshape, type.element(), node.where, std::move(array));
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    term.operands.push_back(size(*nodes[i]));
    term.type.shape.push_back(integer_of(term.operands.back()).value_or(any_size));
  }
  return term;
}

}  // namespace treadle::check
