// The assignments that a `parallel` can accumulate, `@associative`, and `reduce`.
#include <fmt/core.h>

#include <algorithm>

#include "base/leaves.hpp"
#include "check/scope.hpp"

namespace treadle::check {
namespace {

using ir::Op;

/// Each number of a partial result is an argument of a kernel.
constexpr double max_joined_numbers = 32;

bool same_place(const Term& a, const Term& b) {
  if (a.kind != b.kind || a.op != b.op || a.number != b.number || a.callee != b.callee ||
      a.type != b.type || a.is_mirrored != b.is_mirrored || a.is_inclusive != b.is_inclusive) {
    return false;
  }
  if (a.kind == Kind::constant) {
    if (!a.type.is_scalar()) return a.where.text() == b.where.text();
    return read_element(a.type.scalar, a.value.bytes(), 0) ==
           read_element(b.type.scalar, b.value.bytes(), 0);
  }
  return std::equal(a.operands.begin(), a.operands.end(), b.operands.begin(), b.operands.end(),
                    same_place);
}

/// Whether evaluating `value` can change what `place` holds, or which element it names.
bool may_disturb(const Term& value, const Term& place) {
  return contains(value, [&](const Term& part) {
    for (std::size_t i = 0; i < part.operands.size(); ++i) {
      if (!assigns_operand(part, i)) continue;
      const Term& root = root_of(part[i]);
      const auto is_root = [&](const Term& used) {
        return used.kind == Kind::variable && used.number == root.number;
      };
      if (root.kind != Kind::variable || contains(place, is_root)) return true;
    }
    return false;
  });
}

bool can_be_joined(const Type& type) {
  double numbers = 0;
  for (const Type& leaf : leaf_types(type)) {
    double count = 1;
    for (const std::int64_t extent : leaf.shape) count *= static_cast<double>(extent);
    numbers += count;
  }
  return type.has_constant_size() && numbers > 0 && numbers <= max_joined_numbers;
}

bool is_call(const Term& term) { return term.kind == Kind::call || term.kind == Kind::mapped_call; }

/// The operation or call that `function` only passes its two arguments on to, or null.
const Term* forwarded_by(const Instance& function) {
  const Term& first = function.body[0];
  if (first.kind != Kind::leave_function || !(function.is_lambda || function.is_associative))
    return nullptr;
  if (function.parameters.size() != (function.is_lambda ? 3 : 2)) return nullptr;
  const Term& value = first[0];
  const bool is_plain = value.kind == Kind::primitive && commutes(value.op);
  if (!is_plain && (value.kind != Kind::call || value.operands.size() < 2)) return nullptr;
  for (const std::size_t i : {0, 1}) {
    if (value[i].kind != Kind::variable || value[i].number != i || value[i].type != value.type)
      return nullptr;
  }
  const Term* deeper = is_plain ? nullptr : forwarded_by(*value.callee);
  return deeper != nullptr ? deeper : is_plain || value.callee->is_associative ? &value : nullptr;
}

}  // namespace

void Scope::mark_associative(const syntax::Declaration& declaration) {
  const Node* promise = nullptr;
  for (const Node& directive : declaration.directives) {
    if (directive.text != "associative" && directive.text != "commutative") continue;
    (directive.text == "associative" ? instance_.is_associative : instance_.is_commutative) = true;
    promise = &directive;
    if (directive.children.empty()) continue;
    throw Diagnostic("bad-directive", directive.where,
                     fmt::format("`@{}` takes no arguments", directive.text));
  }
  if (promise == nullptr) return;
  const auto joins = [&](std::size_t i) {
    const syntax::Parameter& parameter = declaration.parameters[i];
    return !parameter.is_inout && !parameter.is_const &&
           parameter.type.kind != syntax::Kind::function_type &&
           instance_.parameter(i).type == instance_.result;
  };
  const char* fault =
      !instance_.is_associative ? "`@commutative` goes with `@associative`"
      : declaration.parameters.size() != 2 || !joins(0) || !joins(1) || declaration.is_extern()
          ? "`@associative` stands before a function of two values with the type of its result"
      : !can_be_joined(instance_.result) ? "`@associative` needs a type of at most 32 numbers"
                                         : nullptr;
  if (fault != nullptr) throw Diagnostic("bad-directive", promise->where, fault);
}

/// `x = x + v`, `x = max(v, x)` and `x = join(x, v)` are updates too.
Term Scope::update_or_assignment(Term place, Term value, bool is_compound, const Location& where) {
  const bool may_update = is_compound || (value.operands.size() >= 2 && !may_disturb(value, place));
  const Term* forwarded = may_update && is_call(value) ? forwarded_by(*value.callee) : nullptr;
  const Term& operation = forwarded != nullptr ? *forwarded : value;
  const bool is_plain = operation.kind == Kind::primitive;
  const bool has_either_order =
      is_plain ? commutes(operation.op) : is_call(operation) && operation.callee->is_associative;
  std::optional<std::size_t> other;
  if (is_compound) {
    other = 1;
  } else if (may_update && (has_either_order || (is_plain && operation.op == Op::subtract))) {
    if (same_place(value[0], place)) other = 1;
    if (!other && has_either_order && same_place(value[1], place)) other = 0;
  }
  if (!other) return make_term(Kind::assign, {}, where, std::move(place), std::move(value));

  Term operand = std::move(value.operands[*other]);
  if (place.type.is_complex() && !operand.type.is_complex()) {
    Type both = Type::complex_of(operand.type.scalar, operand.type.shape);
    operand = make_term(Kind::complex, std::move(both), where, std::move(operand));
  }
  const std::size_t axes = value.kind == Kind::mapped_call ? place.type.shape.size() : 0;
  Term term = make_term(is_plain ? Kind::update : Kind::combine, {}, where, std::move(place),
                        std::move(operand));
  term.op = operation.op;
  term.callee = operation.callee;
  term.number = axes;
  term.is_mirrored = other == 0;
  return term;
}

Term Scope::fold(const Node& node) {
  const Nodes nodes = arguments_of(node, 3, 3);
  Term array = array_argument(*nodes[0]);
  Type type = array.type.element();
  Term first = expression(*nodes[1], &type);
  // With an array for `first`, the items are the rows of that shape.
  const std::size_t axes = std::min(first.type.shape.size(), array.type.shape.size() - 1);
  type.shape.assign(array.type.shape.end() - static_cast<std::ptrdiff_t>(axes),
                    array.type.shape.end());
  first = coerced(std::move(first), type);
  type = first.type;
  if (!can_be_joined(type)) {
    throw Diagnostic("bad-size", first.where,
                     "`reduce` needs items of constant size, with at most 32 numbers");
  }
  Callable join = function_argument(*nodes[2], 2);
  Term term = make_term(Kind::fold, type, node.where, std::move(array), std::move(first));
  if (join.closure->lambda == nullptr) {
    term.kind = Kind::device;  // a value that only a run could tell
    return term;
  }
  const Type signature{
      .kind = Type::Kind::function, .field_names = {"", ""}, .fields = {type, type, type}};
  term.callee = &checker_.instantiate(*join.closure, signature, join.captures.type);
  const Term* forwarded = forwarded_by(*term.callee);
  if (forwarded != nullptr && forwarded->kind == Kind::call) {
    term.callee = forwarded->callee;
  } else if (forwarded != nullptr && axes == 0) {
    term.kind = Kind::reduce;
    term.op = forwarded->op;
  } else {
    term.operands.push_back(std::move(join.captures));
  }
  return term;
}

}  // namespace treadle::check
