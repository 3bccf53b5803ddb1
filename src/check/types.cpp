// Types as they are written, and the implicit conversions between them.
#include <fmt/core.h>

#include <algorithm>

#include "base/leaves.hpp"
#include "check/scope.hpp"

namespace treadle::check {
namespace {

using Is = syntax::Kind;

constexpr std::size_t max_axes = 8;
constexpr std::size_t max_leaves = 1024;

bool shapes_agree(const Shape& a, const Shape& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](std::int64_t x, std::int64_t y) {
    return x == y || x == any_size || y == any_size;
  });
}

/// Whether the types differ at most in the names of tuple parts, and in extents left to run time.
bool agrees(const Type& a, const Type& b) {
  return a.kind == b.kind && a.scalar == b.scalar && a.name == b.name &&
         shapes_agree(a.shape, b.shape) &&
         std::equal(a.fields.begin(), a.fields.end(), b.fields.begin(), b.fields.end(), agrees);
}

Type with_known_extents(Type type, const Type& other) {
  for (std::size_t axis = 0; axis < type.shape.size(); ++axis) {
    if (type.shape[axis] == any_size) type.shape[axis] = other.shape[axis];
  }
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    type.fields[i] = with_known_extents(type.fields[i], other.fields[i]);
  }
  return type;
}

void add_field(Type& record, const syntax::Node& label, Type field) {
  if (label) {
    if (std::count(record.field_names.begin(), record.field_names.end(), label.text) > 0) {
      throw Diagnostic("duplicate-name", label.where,
                       fmt::format("there is already a field `{}`", label.text));
    }
    record.field_names.push_back(label.text);
  }
  record.fields.push_back(std::move(field));
}

}  // namespace

void require_within_limits(const Type& type, Location where) {
  const std::vector<Type> leaves = leaf_types(type);
  const auto has_too_many_axes = [](const Type& leaf) { return leaf.shape.size() > max_axes; };
  if (leaves.size() > max_leaves || std::any_of(leaves.begin(), leaves.end(), has_too_many_axes)) {
    throw Diagnostic(
        "too-large", where,
        fmt::format("a type has at most {} axes and {} fields in all", max_axes, max_leaves));
  }
}

void mismatch(const Term& found, std::string_view wanted, std::string hint) {
  const std::string type = found.type.is_nothing() ? "no value" : "`" + found.type.spelling() + "`";
  throw Diagnostic("type-mismatch", found.where, fmt::format("expected {}, found {}", wanted, type),
                   std::move(hint));
}

Term converted(Term term, Scalar type) {
  if (term.type.scalar == type) return term;
  const Location where = term.where;
  Type result = term.type;
  result.scalar = type;
  Term conversion = make_term(Kind::primitive, std::move(result), where, std::move(term));
  conversion.op = ir::Op::convert;
  return conversion;
}

Term coerced(Term term, const Type& type) {
  const bool are_numbers = term.type.kind == Type::Kind::scalar && type.kind == Type::Kind::scalar;
  if (are_numbers && widens_to(term.type.scalar, type.scalar)) {
    term = converted(std::move(term), type.scalar);
  } else if (type.is_complex() && term.type.scalar == type.scalar) {
    term = as_complex(std::move(term));
  } else if (term.kind == Kind::record && type.name.empty() &&
             term.operands.size() == type.fields.size()) {
    for (std::size_t i = 0; i < type.fields.size(); ++i) {
      term.operands[i] = coerced(std::move(term.operands[i]), type.fields[i]);
      term.type.fields[i] = term[i].type;
    }
  }
  if (!agrees(term.type, type)) {
    const bool needs_cast = (are_numbers || (type.is_complex() && term.type.fields.empty())) &&
                            term.type.scalar != type.scalar;
    mismatch(term, "`" + type.spelling() + "`",
             !needs_cast ? ""
             : type.scalar == Scalar::boolean
                 ? "compare it, as in `x != 0`"
                 : fmt::format("convert it with `{}(...)`", type.element().spelling()));
  }
  term.type = with_known_extents(type, term.type);
  return term;
}

Shape broadcast(const std::vector<Term>& terms, Location where) {
  Shape result;
  for (const Term& term : terms) {
    const Shape& shape = term.type.shape;
    if (shape.size() > result.size())
      result.insert(result.begin(), shape.size() - result.size(), 1);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      std::int64_t& extent = result[result.size() - shape.size() + axis];
      if (shape[axis] == 1 || shape[axis] == extent) continue;
      if (extent == 1 || extent == any_size) {
        extent = shape[axis];
      } else if (shape[axis] != any_size) {
        throw Diagnostic(
            "shape-mismatch", where,
            fmt::format("arrays of {} and {} elements along one axis cannot be combined", extent,
                        shape[axis]));
      }
    }
  }
  return result;
}

std::optional<Type> Scope::type_called(const Node& name) {
  if (name.children.empty()) {
    if (auto number = Type::named(name.text)) return number;
    if (const auto found = types_.find(name.text); found != types_.end()) return found->second;
  } else if (name[0].children.empty() &&
             (types_.contains(name[0].text) || Type::named(name[0].text))) {
    const Type whole = *type_called(name[0]);
    if (auto part = whole.member(name.text)) return part;
    throw Diagnostic(
        "unknown-field", name.where,
        fmt::format("`{}` has no type `{}`", whole.spelling(), name.text),
        "a number has `Real`, a real one also `Bits`, and a float or a complex one `Complex`");
  }
  const Definition found = global(name);
  if (!found || found->kind != syntax::Declaration::Kind::structure) return std::nullopt;
  return checker_.structure(found);
}

Type Scope::named_type(const Node& node) {
  if (auto type = type_called(node)) return std::move(*type);
  const bool lacks_module = !node.children.empty() && !module_.imports.contains(node[0].text);
  unknown_name(lacks_module ? node[0] : node, lacks_module ? "module" : "type");
}

Term Scope::size(const Node& node) {
  Term extent = converted(integer(node), Scalar::i64);
  const auto value = value_now(extent);
  if (!value) return extent;
  if (value->as<std::int64_t>() < 0) {
    throw Diagnostic("bad-size", node.where,
                     fmt::format("an array cannot have the size {}", value->as<std::int64_t>()));
  }
  return constant_term(*value, node.where);
}

Scope::SizedType Scope::sized_type(const Node& node) {
  return sized_type(node, [&](const Node& extent) { return size(extent); });
}

Scope::SizedType Scope::sized_type(const Node& node, const Extent& extent_of) {
  if (!node) return {};
  SizedType result{{}, {Kind::sizes, {}, node.where}};
  if (node.kind == Is::named_type) {
    result.type = named_type(node);
  } else if (node.kind == Is::function_type) {
    result.type.kind = Type::Kind::function;
    for (const Node& part : node.children) {
      const bool is_parameter = part.kind == Is::labelled;
      SizedType field = sized_type(is_parameter ? part[0] : part, extent_of);
      if (is_parameter) result.type.field_names.push_back(part.text);
      result.type.fields.push_back(std::move(field.type));
      result.sizes.operands.push_back(std::move(field.sizes));
    }
  } else if (node.kind == Is::tuple_type) {
    for (const Node& part : node.children) {
      const bool is_labelled = part.kind == Is::labelled;
      SizedType field = sized_type(is_labelled ? part[0] : part, extent_of);
      add_field(result.type, is_labelled ? part : Node(), std::move(field.type));
      result.sizes.operands.push_back(std::move(field.sizes));
    }
  } else {
    Shape shape;
    for (std::size_t axis = 0; axis + 1 < node.children.size(); ++axis) {
      const bool is_free = node[axis].kind == Is::name && node[axis].text == "_";
      Term extent = is_free ? Term() : extent_of(node[axis]);
      shape.push_back(integer_of(extent).value_or(any_size));
      result.sizes.operands.push_back(std::move(extent));
    }
    SizedType element = sized_type(node.last(), extent_of);
    if (element.type.is_nothing() || !element.type.element().has_constant_size()) {
      throw Diagnostic("bad-size", node.last().where,
                       "the elements of an array need a constant size");
    }
    for (std::size_t axis = 0; axis < element.type.shape.size(); ++axis) {
      shape.push_back(element.type.shape[axis]);
      result.sizes.operands.push_back(std::move(element.sizes.operands[axis]));
    }
    result.type = element.type.with_shape(std::move(shape));
  }
  require_within_limits(result.type, node.where);
  result.sizes.type = result.type;
  return result;
}

Type Scope::structure(const syntax::Declaration& declaration) {
  Type type{.name = declaration.name};
  for (const syntax::Parameter& field : declaration.parameters) {
    Type field_type = sized_type(field.type).type;
    if (!field_type.has_constant_size()) {
      throw Diagnostic("bad-size", field.type.where, "a field of a struct needs a constant size",
                       "a tuple can hold arrays of any size");
    }
    add_field(type, field.name, std::move(field_type));
  }
  if (leaf_types(type).empty())
    throw Diagnostic("bad-size", declaration.where, "a struct needs a field");
  require_within_limits(type, declaration.where);
  return type;
}

Type Scope::outline(const syntax::Declaration& function, const Node& type) {
  const std::function<bool(const Node&)> is_fixed = [&](const Node& node) {
    if (node.kind == Is::name) {
      return module_.find(node.text) != nullptr &&
             std::none_of(function.parameters.begin(), function.parameters.end(),
                          [&](const auto& parameter) { return parameter.name.text == node.text; });
    }
    return std::all_of(node.children.begin(), node.children.end(), is_fixed);
  };
  return sized_type(type, [&](const Node& node) { return is_fixed(node) ? size(node) : Term(); })
      .type;
}

Term Scope::conformed(const Node& value, const SizedType& declared) {
  Term term = expression_as(value, declared.type);
  if (declared.sizes.operands.empty()) return term;
  Type type = term.type;
  return make_term(Kind::conform, std::move(type), value.where, std::move(term), declared.sizes);
}

}  // namespace treadle::check
