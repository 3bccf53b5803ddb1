// Calls of functions: inferring type parameters, and choosing the instance.
#include <fmt/core.h>

#include <algorithm>

#include "check/scope.hpp"

namespace treadle::check {
namespace {

using Is = syntax::Kind;
using Role = Variable::Role;

constexpr std::size_t first_argument = 2;

bool mentions(const syntax::Node& type, const std::string& name) {
  return (type.kind == Is::named_type && type.text == name) ||
         std::any_of(type.children.begin(), type.children.end(),
                     [&](const syntax::Node& child) { return mentions(child, name); });
}

}  // namespace

Scope::Nodes Scope::arguments_of(const Node& call, std::size_t least, std::size_t most) {
  Nodes nodes;
  for (std::size_t i = first_argument; i < call.children.size(); ++i) nodes.push_back(&call[i]);
  if (nodes.size() >= least && nodes.size() <= most) return nodes;
  const std::size_t limit = nodes.size() < least ? least : most;
  const char* bound = least == most ? "" : nodes.size() < least ? "at least " : "at most ";
  throw Diagnostic("argument-count", call.where,
                   fmt::format("`{}` takes {}{} argument{}, but has {} here", call[0].where.text(),
                               bound, limit, limit == 1 ? "" : "s", nodes.size()));
}

Term Scope::call(const Node& node, const Type* hint) {
  const Node& callee = node[0];
  if (const Callable* function = callable_named(callee);
      function != nullptr && node[1].children.empty())
    return call_closure(*function, node);
  if (callee.kind == Is::name || callee.kind == Is::member) {
    // A variable may share its name with a function, as `sum` and `step` often do.
    const Definition found =
        callee.kind == Is::name ? Definition{&module_, module_.find(callee.text)} : global(callee);
    if (found && found->kind == syntax::Declaration::Kind::function) {
      return call_function(found, node, hint);
    }
  }
  if (callee.kind == Is::name) {
    if (auto term = builtin(node, hint)) return std::move(*term);
    if (const Definition found = in_library("core", callee.text))
      return call_function(found, node, hint);
    if (in_library("math32", callee.text)) return maths(node, hint);
    if (local(callee.text) == nullptr && !global(callee)) unknown_name(callee, "function");
  }
  if (callee.kind == Is::member && !global(callee)) {
    if (const auto type = type_called(callee)) return conversion(node, *type);
    expression(callee[0]);
  }
  throw Diagnostic("not-a-function", callee.where,
                   fmt::format("`{:.40}` is not a function", callee.where.text()));
}

Term Scope::call_function(Definition function, const Node& node, const Type* hint) {
  const std::vector<Node>& given = node[1].children;
  if (given.size() > function->type_parameters.size()) {
    throw Diagnostic("argument-count", node.where,
                     fmt::format("`{}` has {} type parameters, but is given {} types",
                                 function->name, function->type_parameters.size(), given.size()));
  }
  Specialisation chosen;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Type& type = chosen.types[function->type_parameters[i]] = sized_type(given[i]).type;
    if (type.is_array()) mismatch({Kind::absent, type, given[i].where}, "a type of element");
  }
  std::vector<Term> terms = arguments(function, node, hint, chosen);
  return finish_call(function, std::move(terms), std::move(chosen), node);
}

std::vector<Term> Scope::arguments(Definition function, const Node& node, const Type* hint,
                                   Specialisation& chosen) {
  TypeBindings& types = chosen.types;
  const auto& parameters = function->parameters;
  std::size_t required = parameters.size();
  while (required > 0 && parameters[required - 1].default_value) --required;
  const Nodes nodes = arguments_of(node, required, parameters.size());
  const auto pattern = [&](std::size_t i) {
    return checker_.signature_type(function, parameters[i].type, types);
  };
  // A lambda's result has a type of its own, unless it is a literal or feeds its parameters.
  const auto is_left_to_a_lambda = [&](const std::string& name) {
    bool is_given = false;
    for (const auto& [i, closure] : chosen.functions) {
      const std::vector<Node>& parts = parameters[i].type.children;
      const auto has_it = [&](const Node& part) { return mentions(part, name); };
      if (std::any_of(parts.begin(), parts.end() - 1, has_it)) return false;
      is_given = is_given || (has_it(parts.back()) && closure->lambda != nullptr &&
                              literal_kind(closure->lambda->last()) == Literal::no);
    }
    return is_given;
  };
  std::vector<Term> terms(parameters.size());
  for (const Literal kind : {Literal::no, Literal::real, Literal::integer}) {
    // What the typed arguments leave open, functions and the context may settle before literals do.
    for (const auto& [i, closure] : chosen.functions) {
      for (std::size_t k = 0; kind == Literal::real && k < closure->parameters.size(); ++k) {
        const Type& declared = closure->parameters[k];
        if (!declared.is_nothing()) bind_type_parameters(pattern(i).fields[k], declared, types);
      }
    }
    if (kind == Literal::real && hint != nullptr && hint->kind == Type::Kind::scalar &&
        hint->scalar != Scalar::boolean) {
      const Type result = checker_.signature_type(function, function->type, types);
      if (result.kind == Type::Kind::parameter && !is_left_to_a_lambda(result.name))
        bind_type_parameters(result, *hint, types);
    }
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (terms[i] || literal_kind(*nodes[i]) != kind) continue;
      const Type wanted = pattern(i);
      if (wanted.kind == Type::Kind::function) {
        Callable given = function_argument(*nodes[i], wanted.field_names.size());
        chosen.functions[i] = given.closure;
        terms[i] = std::move(given.captures);
        continue;
      }
      terms[i] = expression(*nodes[i], &wanted);
      bind_type_parameters(wanted, terms[i].type, types);
      // Of two integers for one inferred type parameter, the wider decides.
      const auto bound = types.find(parameters[i].type.text);
      if (bound != types.end() && node[1].children.empty() && bound->second.is_scalar() &&
          terms[i].type.is_scalar() && widens_to(bound->second.scalar, terms[i].type.scalar)) {
        bound->second = terms[i].type;
      }
    }
  }
  for (const auto& [i, closure] : chosen.functions) {
    const Type wanted = pattern(i);
    const Type& result = wanted.fields.back();
    if (!is_open(result) || std::any_of(wanted.fields.begin(), wanted.fields.end() - 1, is_open))
      continue;
    const Type found = closure->lambda == nullptr
                           ? Type()
                           : checker_.instantiate(*closure, wanted, terms[i].type).result;
    if (found.is_nothing()) mismatch({Kind::absent, {}, nodes[i]->where}, "a function's result");
    bind_type_parameters(result, found, types);
  }
  for (const std::string& name : function->type_parameters) {
    if (types.contains(name)) continue;
    if (hint != nullptr && !is_open(*hint) && mentions(function->type, name)) {
      bind_type_parameters(checker_.signature_type(function, function->type, types), *hint, types);
    }
    if (types.contains(name)) continue;
    throw Diagnostic(
        "cannot-infer", node.where,
        fmt::format("nothing here settles the type `{}` of `{}`", name, function->name),
        fmt::format("give it, as in `{}<f32>(...)`", function->name));
  }
  for (std::size_t i = nodes.size(); i < parameters.size(); ++i) {
    Instance context{function->name, function->where};
    const Constant fallback = Scope(checker_, *function.module, context, types)
                                  .constant_as(pattern(i), parameters[i].default_value);
    terms[i] = use_constant(fallback, node, nullptr);
  }
  return terms;
}

Term Scope::finish_call(Definition function, std::vector<Term> arguments, Specialisation chosen,
                        const Node& node) {
  const auto& parameters = function->parameters;
  std::vector<Type> wanted;
  const TypeBindings& types = chosen.types;
  const Type result = checker_.signature_type(function, function->type, types);
  bool takes_elements = !result.is_array() && !result.is_nothing() && result.has_constant_size();
  bool has_array = false;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    wanted.push_back(checker_.signature_type(function, parameters[i].type, types));
    takes_elements = takes_elements && !wanted[i].is_array() && !parameters[i].is_inout &&
                     !(parameters[i].is_const && arguments[i].type.is_array());
    has_array = has_array || arguments[i].type.is_array();
  }
  const bool is_mapped = takes_elements && has_array;
  std::vector<Location> places;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    Term& argument = arguments[i];
    if (parameters[i].is_inout) require_inout(argument, wanted[i]);
    const Shape shape = argument.type.shape;
    if (!chosen.functions.contains(i))
      argument = coerced(std::move(argument), is_mapped ? wanted[i].with_shape(shape) : wanted[i]);
    chosen.arguments.push_back(is_mapped ? argument.type.element() : argument.type);
    if (parameters[i].is_const) {
      const Constant known = required_constant(argument);
      chosen.constants[i] = known.value;
      chosen.arguments[i] = known.type;
    }
    places.push_back(argument.where);
  }
  Term term{is_mapped ? Kind::mapped_call : Kind::call, {}, node.where, std::move(arguments)};
  try {
    term.callee = &checker_.instantiate(function, chosen, places);
  } catch (Diagnostic& diagnostic) {
    const bool depends_on_call = !function->type_parameters.empty() ||
                                 diagnostic.name == "recursion" || !chosen.constants.empty() ||
                                 !chosen.functions.empty() || function.module != &module_;
    if (depends_on_call && diagnostic.notes.size() < 4) {
      diagnostic.notes.push_back({node.where, fmt::format("in this call of `{}`", function->name)});
    }
    throw;
  }
  term.type = term.callee->result;
  if (is_mapped) term.type.shape = broadcast(term.operands, node.where);
  return term;
}

/// The maths functions are written once for each float type, and some once more for `@fast`.
Term Scope::maths(const Node& node, const Type* hint) {
  const std::string& name = node[0].text;
  const std::size_t count = in_library("math32", name)->parameters.size();
  const Type f64 = Type::of(Scalar::f64);
  if (hint == nullptr || !is_float(hint->scalar)) hint = &f64;
  std::vector<Term> terms = alike(arguments_of(node, count, count), hint, true);
  if (terms[0].type.is_complex() || terms.back().type.is_complex())
    return complex_function(name, std::move(terms), node);
  terms = primitive(ir::Op::sqrt, Domain::real, std::move(terms), node).operands;
  const bool is_single = terms[0].type.scalar == Scalar::f32;
  const Definition exact = in_library(is_single ? "math32" : "math64", name);
  if (!exact) mismatch(terms[0], "`f32`");
  Term term = finish_call(exact, std::move(terms), {}, node);
  if (const Definition fast = is_single ? in_library("fast32", name) : Definition()) {
    term.fast_callee = &checker_.instantiate(fast, {{}, std::vector(count, Type::of(Scalar::f32))});
  }
  return term;
}

void Scope::require_inout(const Term& argument, const Type& wanted) const {
  require_place(argument, "give an `inout` parameter");
  if (argument.type.scalar != wanted.scalar || argument.type.kind != wanted.kind)
    mismatch(argument, "`" + wanted.spelling() + "`");
}

void Scope::require_place(const Term& term, std::string_view action) const {
  const Term* root = &root_of(term);
  if (root->kind != Kind::variable) {
    throw Diagnostic("not-assignable", term.where,
                     fmt::format("cannot {} `{:.40}`: it is not a variable or a part of one",
                                 action, term.where.text()));
  }
  const Variable& variable = instance_.variables[root->number];
  if (variable.is_assignable()) return;
  if (variable.role == Role::captures) {
    throw Diagnostic("not-assignable", term.where,
                     fmt::format("cannot {} `{:.40}`: a lambda only reads the variables around it",
                                 action, term.where.text()),
                     "return the value, or take it as an `inout` parameter: `fn(inout f32)`");
  }
  const char* cause = variable.role == Role::fixed        ? "was declared with `let`"
                      : variable.role == Role::parameter  ? "is a read-only parameter"
                      : variable.role == Role::loop_index ? "is a loop variable"
                                                          : "is the size of an array";
  throw Diagnostic(
      "not-assignable", term.where,
      fmt::format("cannot {} `{:.40}`: `{}` {}", action, term.where.text(), variable.name, cause),
      variable.role == Role::fixed       ? "declare it with `var`"
      : variable.role == Role::parameter ? "declare it `inout`, or copy it into a `var`"
                                         : "copy it into a `var`");
}

}  // namespace treadle::check
