// A function's parameters, size names and result.
#include <fmt/core.h>

#include <algorithm>

#include "check/scope.hpp"

namespace treadle::check {
namespace {

using Is = syntax::Kind;
using Role = Variable::Role;

bool breaks_out(const Term& term) {
  // A `break` in the body of an inner loop is that loop's, but one in its header is not.
  const bool is_loop = term.kind == Kind::while_loop || term.kind == Kind::for_loop;
  return term.kind == Kind::leave_loop ||
         std::any_of(term.operands.begin(), term.operands.end() - (is_loop ? 1 : 0), breaks_out);
}

bool always_returns(const Term& term) {
  switch (term.kind) {
    case Kind::leave_function: return true;
    case Kind::directed:
    case Kind::block:
      return std::any_of(term.operands.begin(), term.operands.end(), always_returns);
    case Kind::conditional: return always_returns(term[1]) && always_returns(term[2]);
    case Kind::while_loop:
      return term[0].kind == Kind::constant && term[0].value.as<bool>() && !breaks_out(term[1]);
    default: return false;
  }
}

/// Calls `visit` with each extent that `type` writes and the one that `actual` has there.
void each_extent(const syntax::Node& type, const Type& actual,
                 const std::function<void(const syntax::Node&, std::int64_t)>& visit,
                 std::size_t first_axis = 0) {
  if (type.kind == Is::labelled) return each_extent(type[0], actual, visit);
  const std::size_t count = type.children.size();
  for (std::size_t i = 0; type.kind == Is::tuple_type && i < count; ++i) {
    each_extent(type[i], actual.fields[i], visit);
  }
  if (type.kind != Is::array_type) return;
  for (std::size_t axis = 0; axis + 1 < count; ++axis)
    visit(type[axis], actual.shape[first_axis + axis]);
  if (type.last().kind == Is::array_type)
    each_extent(type.last(), actual, visit, first_axis + count - 1);
}

}  // namespace

void Scope::function(const syntax::Declaration& declaration, const Specialisation& specialisation,
                     const std::vector<Location>& arguments) {
  const auto& parameters = declaration.parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Node& name = parameters[i].name;
    if (local(name.text) != nullptr) {
      throw Diagnostic("duplicate-name", name.where,
                       fmt::format("there is already a parameter `{}`", name.text));
    }
    const Type& type = specialisation.arguments[i];
    instance_.parameters.push_back(
        {declare(name, type, parameters[i].is_inout ? Role::inout : Role::parameter)});
    if (parameters[i].is_const)
      locals_.emplace_back(name.text, Constant{type, specialisation.constants.at(i)});
  }

  // A new size name is a constant if any argument fixes it, and else a variable.
  std::map<const Node*, std::size_t> new_sizes;
  for (const bool wants_constant : {true, false}) {
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      each_extent(
          parameters[i].type, specialisation.arguments[i],
          [&](const Node& size, std::int64_t extent) {
            if (size.kind != Is::name || size.text == "_" || local(size.text) != nullptr ||
                global(size))
              return;
            if (extent != any_size) {
              locals_.emplace_back(size.text, Constant{Type::of(Scalar::i64), Value::of(extent)});
            } else if (!wants_constant) {
              new_sizes[&size] = declare(size, Type::of(Scalar::i64), Role::size);
            }
          });
    }
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    SizedType declared = sized_type(parameters[i].type, [&](const Node& node) {
      const auto found = new_sizes.find(&node);
      if (found == new_sizes.end()) return size(node);
      Term term{Kind::new_size, Type::of(Scalar::i64), node.where};
      term.number = found->second;
      return term;
    });
    if (declared.type.kind == Type::Kind::function) {
      Term captures = name(parameters[i].name, nullptr);
      locals_.emplace_back(
          parameters[i].name.text,
          Callable{specialisation.functions.at(i), std::move(captures), std::move(declared)});
      continue;
    }
    const Location where = i < arguments.size() ? arguments[i] : parameters[i].name.where;
    instance_.variables[i].type =
        coerced({Kind::variable, specialisation.arguments[i], where}, declared.type).type;
    instance_.parameters[i].sizes = std::move(declared.sizes);
  }

  SizedType result = sized_type(declaration.type);
  instance_.result = std::move(result.type);
  instance_.result_sizes = std::move(result.sizes);
  mark_associative(declaration);
  instance_.is_extern = declaration.is_extern();
  for (const Node& directive : declaration.directives)
    apply_directive(directive, instance_.mode, nullptr);
  if (!declaration.body) {
    instance_.body = extern_body(declaration, {});
    return;
  }
  instance_.body = block(declaration.body, nullptr, false);
  if (!instance_.result.is_nothing() && !always_returns(instance_.body)) {
    throw Diagnostic("missing-return", declaration.where,
                     fmt::format("`{}` can reach its end without returning `{}`", declaration.name,
                                 declaration.type.where.text()));
  }
  const std::vector<Term>& statements = instance_.body.operands;
  const bool ends_in_return =
      statements.size() > 1 && statements[statements.size() - 2].kind == Kind::leave_function;
  instance_.returns_early = returns_.size() > (ends_in_return ? 1 : 0);
  if (declaration.is_extern()) instance_.body = extern_body(declaration, std::move(instance_.body));
}

}  // namespace treadle::check
