// Names, indexing and the values that are built from parts.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "check/scope.hpp"

namespace treadle::check {
namespace {

using Is = syntax::Kind;

/// Bounds the depth of the native stack here and in lowering, where calls are expanded.
constexpr int max_depth = 1024;

[[noreturn]] void no_field(const Type& type, const syntax::Node& node) {
  throw Diagnostic("unknown-field", node.where,
                   fmt::format("`{}` has no field `{}`", type.spelling(), node.text),
                   type.is_array() && type.fields.empty() ? "the length of an array is `len(x)`"
                                                          : suggest(node.text, type.field_names));
}

std::size_t field_number(const Type& type, const syntax::Node& node) {
  const auto& names = type.field_names;
  std::size_t number = std::find(names.begin(), names.end(), node.text) - names.begin();
  if (number == names.size()) {
    number = type.fields.size();
    if (type.name.empty())
      std::from_chars(node.text.data(), node.text.data() + node.text.size(), number);
  }
  if (number >= type.fields.size()) no_field(type, node);
  return number;
}

/// An extent that the arms of an `if` differ in is the context's, or is found at run time.
Type with_common_extents(Type type, const Type& other, const Type* hint) {
  if (type.shape.size() != other.shape.size() || type.fields.size() != other.fields.size())
    return type;
  const bool has_hint = hint != nullptr && hint->shape.size() == type.shape.size() &&
                        hint->fields.size() == type.fields.size();
  for (std::size_t axis = 0; axis < type.shape.size(); ++axis) {
    if (type.shape[axis] != other.shape[axis])
      type.shape[axis] = has_hint ? hint->shape[axis] : any_size;
  }
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    type.fields[i] =
        with_common_extents(type.fields[i], other.fields[i], has_hint ? &hint->fields[i] : nullptr);
  }
  return type;
}

Term device_property(const syntax::Node& node) {
  static const std::map<std::string, ir::Op> properties{{"is_gpu", ir::Op::is_gpu},
                                                        {"lanes", ir::Op::device_lanes},
                                                        {"on_chip_bytes", ir::Op::on_chip_bytes},
                                                        {"threads", ir::Op::host_threads}};
  const auto found = properties.find(node.text);
  if (found == properties.end()) {
    throw Diagnostic("unknown-field", node.where,
                     fmt::format("`device` has no field `{}`", node.text),
                     "it has `is_gpu`, `lanes`, `on_chip_bytes` and `threads`, and in a `tune` "
                     "`has_team_threads`");
  }
  const Scalar type = found->second == ir::Op::is_gpu ? Scalar::boolean : Scalar::i64;
  Term term{Kind::device, Type::of(type), node.where};
  term.op = found->second;
  return term;
}

}  // namespace

Term Scope::expression(const Node& node, const Type* hint) {
  Term term = any_expression(node, hint);
  if (term.type.is_nothing()) mismatch(term, "a value");
  return term;
}

Term Scope::expression_as(const Node& node, const Type& type) {
  return coerced(expression(node, &type), type);
}

Term Scope::any_expression(const Node& node, const Type* hint) {
  const Deeper deeper(checker_, node.where);
  switch (node.kind) {
    case Is::integer:
    case Is::real: return number(node, false, hint);
    case Is::boolean: return constant_term(Value::of(node.text == "true"), node.where);
    case Is::name: return name(node, hint);
    case Is::member: return member(node, hint);
    case Is::index: return index(node);
    case Is::call: return call(node, hint);
    case Is::unary: return unary(node, hint);
    case Is::binary: return binary(node, hint);
    case Is::tuple: return tuple(node, hint);
    case Is::array: return array(node, hint);
    case Is::record: return record(node);
    case Is::conditional: return conditional(node, hint);
    case Is::block: return block(node, hint, true);
    default:
      throw Diagnostic("type-mismatch", node.where, "expected a value",
                       node.kind == Is::string ? "text stands only in `print` and `assert`"
                       : node.kind == Is::lambda
                           ? "a lambda is named with `let`, or passed for an `fn` parameter"
                           : "");
  }
}

Scope::Deeper::Deeper(Checker& checker, const Location& where) : depth_(checker.depth) {
  if (depth_ == max_depth) {
    throw Diagnostic(
        "too-deep", where,
        fmt::format("with its calls, the source nests over {} levels deep", max_depth));
  }
  ++depth_;
}

Term Scope::name(const Node& node, const Type* hint) {
  if (const Constant* constant = named_constant(node)) return use_constant(*constant, node, hint);
  const Meaning* meaning = local(node.text);
  if (const auto* number = std::get_if<std::size_t>(meaning)) {
    Term term{Kind::variable, instance_.variables[*number].type, node.where};
    term.number = *number;
    return term;
  }
  if (const Term* captured = std::get_if<Term>(meaning)) {
    Term term = *captured;
    term.where = node.where;
    return term;
  }
  if (meaning == nullptr && (node.text == "inf" || node.text == "nan"))
    return real_literal(node.text, node, hint);
  if (meaning != nullptr || global(node)) {
    throw Diagnostic("type-mismatch", node.where, fmt::format("`{}` is not a value", node.text));
  }
  unknown_name(node, "name");
}

Term Scope::member(const Node& node, const Type* hint) {
  if (const Constant* constant = named_constant(node)) return use_constant(*constant, node, hint);
  if (global(node)) {
    throw Diagnostic("type-mismatch", node.where,
                     fmt::format("`{}` is not a value", node.where.text()));
  }
  if (node[0].kind == Is::name && node[0].text == "device" && local("device") == nullptr &&
      !global(node[0])) {
    return device_property(node);
  }
  Term object = expression(node[0]);
  Type whole = object.type;
  if (whole.is_complex()) {
    whole.field_names = {"re", "im"};
    whole.fields.assign(2, Type::of(whole.scalar));
    whole.name = whole.element().spelling();
  }
  const std::size_t number = field_number(whole, node);
  Type type = whole.fields[number];
  type.shape.insert(type.shape.begin(), object.type.shape.begin(), object.type.shape.end());
  Term term = make_term(Kind::field, std::move(type), node.where, std::move(object));
  term.number = number;
  return term;
}

Term Scope::integer(const Node& node) {
  Term term = expression(node);
  if (!term.type.is_scalar() || !is_integer(term.type.scalar)) {
    mismatch(term, "an integer", term.type.is_scalar() ? "convert it with `i64(...)`" : "");
  }
  return term;
}

Term Scope::index(const Node& node) {
  Term array = array_argument(node[0]);
  const Shape shape = array.type.shape;
  const std::size_t count = node.children.size() - 1;
  if (count > shape.size()) {
    throw Diagnostic("too-many-indices", node.where,
                     fmt::format("`{}` takes at most {} {}, but has {} here", array.type.spelling(),
                                 shape.size(), shape.size() == 1 ? "index" : "indices", count));
  }
  Type type = array.type.element();
  Term term = make_term(Kind::index, {}, node.where, std::move(array));
  const auto bound = [&](const Node& part) {
    if (!part) return Term();
    Term value = converted(integer(part), Scalar::i64);
    const auto known = value_now(value);
    return known ? constant_term(*known, part.where) : value;
  };
  for (std::size_t axis = 0; axis < count; ++axis) {
    const Node& subscript = node[axis + 1];
    if (subscript.kind != Is::slice) {
      term.operands.push_back(integer(subscript));
      continue;
    }
    Term slice =
        make_term(Kind::slice, {}, subscript.where, bound(subscript[0]), bound(subscript[1]));
    slice.is_inclusive = subscript.text == "..=";
    const std::int64_t begin = slice[0] ? integer_of(slice[0]).value_or(any_size) : 0;
    const std::int64_t end = slice[1] ? integer_of(slice[1]).value_or(any_size) : shape[axis];
    const bool is_known = begin >= 0 && end >= begin && end < INT64_MAX;
    type.shape.push_back(is_known ? end - begin + (slice.is_inclusive ? 1 : 0) : any_size);
    term.operands.push_back(std::move(slice));
  }
  type.shape.insert(type.shape.end(), shape.begin() + static_cast<std::ptrdiff_t>(count),
                    shape.end());
  term.type = std::move(type);
  return term;
}

Term Scope::tuple(const Node& node, const Type* hint) {
  Term term{Kind::record, {}, node.where};
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    const bool has_hint = hint != nullptr && i < hint->fields.size();
    term.operands.push_back(expression(node[i], has_hint ? &hint->fields[i] : nullptr));
    term.type.fields.push_back(term[i].type);
  }
  require_within_limits(term.type, node.where);
  return term;
}

Term Scope::array(const Node& node, const Type* hint) {
  if (node.children.empty()) {
    if (hint == nullptr || hint->is_nothing() || is_open(*hint)) {
      throw Diagnostic("cannot-infer", node.where, "the type of this empty array is not known",
                       "declare it, as in `var none: [0]f32;`");
    }
    Term term{Kind::zeros, hint->with_shape({0}), node.where};
    term.operands.emplace_back();
    return term;
  }
  Nodes nodes;
  for (const Node& element : node.children) nodes.push_back(&element);
  Term term{Kind::array, {}, node.where, alike(nodes, hint, false)};
  Type type = term[0].type;
  for (Term& element : term.operands) {
    if (!element.type.has_constant_size()) {
      throw Diagnostic("bad-size", element.where, "the elements of an array need a constant size");
    }
    element = coerced(std::move(element), type);
  }
  type.shape.insert(type.shape.begin(), static_cast<std::int64_t>(nodes.size()));
  require_within_limits(type, node.where);
  term.type = std::move(type);
  return term;
}

Term Scope::record(const Node& node) {
  const Type type = named_type(node[0]);
  if (type.name.empty()) {
    throw Diagnostic("type-mismatch", node[0].where,
                     fmt::format("`{}` is not a struct", node[0].text));
  }
  // Fields are evaluated as they are written, whatever the struct's order.
  Term block{Kind::block, type, node.where};
  Term term{Kind::record, type, node.where, std::vector<Term>(type.fields.size())};
  bool is_reordered = false;
  for (std::size_t i = 1; i < node.children.size(); ++i) {
    const std::size_t number = field_number(type, node[i]);
    if (term[number]) {
      throw Diagnostic("duplicate-name", node[i].where,
                       fmt::format("the field `{}` is given twice", node[i].text));
    }
    Term value = expression_as(node[i][0], type.fields[number]);
    const Location where = value.where;
    term.operands[number] =
        make_term(Kind::conform, type.fields[number], where, std::move(value), Term());
    is_reordered = is_reordered || number != i - 1;
  }
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    if (term[i]) continue;
    throw Diagnostic(
        "missing-field", node.where,
        fmt::format("the field `{}` of `{}` has no value", type.field_names[i], type.name));
  }
  if (!is_reordered || !may_assign(term)) return term;
  for (std::size_t i = 1; i < node.children.size(); ++i) {
    Term& field = term.operands[field_number(type, node[i])];
    Term read{Kind::variable, field.type, field.where};
    bind({Is::name, read.where, "_"}, std::move(field), Variable::Role::fixed, block);
    read.number = block.operands.back().number;
    field = std::move(read);
  }
  block.operands.push_back(std::move(term));
  return block;
}

Term Scope::conditional(const Node& node, const Type* hint) {
  if (!node[2]) {
    throw Diagnostic("type-mismatch", node.where, "an `if` that gives a value needs an `else`");
  }
  Term condition = expression_as(node[0], Type::of(Scalar::boolean));
  std::vector<Term> arms = alike({&node[1], &node[2]}, hint, false);
  Type type = with_common_extents(arms[0].type, arms[1].type, hint);
  for (Term& arm : arms) arm = coerced(std::move(arm), type);
  return make_term(Kind::conditional, std::move(type), node.where, std::move(condition),
                   std::move(arms[0]), std::move(arms[1]));
}

}  // namespace treadle::check
