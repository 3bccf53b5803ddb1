// `extern fn`: the types that C can take, and the choice between the provider and the body.
#include <fmt/core.h>

#include <filesystem>

#include "base/cluster/routines.hpp"
#include "base/strided.hpp"
#include "check/scope.hpp"

namespace treadle::check {
namespace {

namespace fs = std::filesystem;

/// A path starts at the module's folder, and a bare name is looked for there first.
std::string located(const Module& module, const std::string& provider) {
  if (!module.folder) return provider;
  std::error_code unknown;
  const fs::path beside = fs::absolute(fs::path(*module.folder) / provider, unknown);
  const bool is_path = provider.find('/') != std::string::npos;
  return is_path || fs::exists(beside, unknown) ? beside.lexically_normal().string() : provider;
}

void require(bool holds, const Location& where, const std::string& rule, const char* hint = "") {
  if (!holds) throw Diagnostic("bad-extern", where, "an `extern fn` " + rule, hint);
}

Term routine_term(Kind kind, Type type, Definition function, std::string symbol,
                  const Location& where) {
  Routine routine{std::move(symbol)};
  for (const syntax::Node& provider : function->providers) {
    require(!provider.text.empty(), provider.where, "needs a provider");
    routine.providers.push_back(located(*function.module, provider.text));
  }
  for (const syntax::Node& directive : function->directives) {
    if (directive.text == "cuda") routine.traits += Routine::cuda;
    if (directive.text == "once") routine.traits += Routine::once;
    if (directive.text == "strided") routine.traits += strided_trait;
  }
  Term term{kind, std::move(type), where};
  term.routine = std::make_shared<const Routine>(std::move(routine));
  return term;
}

Term is_provided_term(Definition function, const Location& where) {
  return routine_term(Kind::is_provided, Type::of(Scalar::boolean), function, function->name,
                      where);
}

}  // namespace

std::string Scope::symbol_of(const syntax::Declaration& declaration) {
  const std::vector<std::string>& generics = declaration.type_parameters;
  require(generics.size() <= 1, declaration.where, "has at most one type parameter");
  std::optional<std::string> symbol;
  for (const Node& directive : declaration.directives) {
    if (directive.text != "symbol") continue;
    if (directive.children.size() != generics.size() + 1 ||
        directive.last().kind != syntax::Kind::string ||
        (!generics.empty() && !type_called(directive[0]))) {
      throw Diagnostic("bad-directive", directive.where,
                       generics.empty() ? "`@symbol` takes a name in quotes"
                                        : "`@symbol` takes a type and a name in quotes");
    }
    if (!generics.empty() && *type_called(directive[0]) != types_.at(generics[0])) continue;
    require(!symbol, directive.where, "has one `@symbol` for each type");
    symbol = directive.last().text;
  }
  if (symbol || generics.empty()) return symbol.value_or(declaration.name);
  const std::string type = types_.at(generics[0]).spelling();
  if (declaration.providers[0].text == cluster::provider)
    return fmt::format("{}<{}>", declaration.name, type);
  throw Diagnostic("bad-extern", declaration.where,
                   fmt::format("`{}` has no symbol for `{}`", declaration.name, type),
                   fmt::format("write `@symbol({}, \"name\")` before it", type));
}

Term Scope::extern_body(const syntax::Declaration& declaration, Term fallback) {
  const Location where = declaration.where;
  const Definition function{&module_, &declaration};
  require(instance_.result.is_nothing() || instance_.result.is_scalar(), declaration.type.where,
          "gives one scalar or nothing", "pass an array for it to fill, as `inout`");
  Term call =
      routine_term(Kind::foreign, instance_.result, function, symbol_of(declaration), where);
  std::size_t reals = 0;
  std::size_t strides = 0;
  for (std::size_t i = 0; i < instance_.parameters.size(); ++i) {
    const Variable& parameter = instance_.parameter(i);
    const Type& type = parameter.type;
    const bool is_pointer = type.is_array() || parameter.is_assignable();
    require(type.kind == Type::Kind::scalar || (type.is_complex() && is_pointer),
            declaration.parameters[i].type.where, "takes scalars and arrays of numbers",
            "pass each field by itself, and a complex number as `[1]c32`");
    require(type.is_scalar() || !call.routine->has(Routine::once),
            declaration.parameters[i].type.where, "that runs `@once` takes only scalars");
    reals += !is_pointer && is_float(type.scalar) ? 1 : 0;
    strides += call.routine->has(strided_trait) && type.shape.size() == 2 ? 1 : 0;
    require(i + strides < Routine::max_arguments && reals <= Routine::max_reals, parameter.where,
            fmt::format("has at most {} parameters, {} of them floats", Routine::max_arguments,
                        Routine::max_reals));
    call.operands.push_back({Kind::variable, type, parameter.where});
    call.operands.back().number = instance_.parameters[i].variable;
  }
  if (!call.type.is_nothing()) call = make_term(Kind::leave_function, {}, where, std::move(call));
  if (fallback) {
    instance_.returns_early = true;
    call = make_term(Kind::conditional, {}, where, is_provided_term(function, where),
                     std::move(call), std::move(fallback));
  }
  return make_term(Kind::block, {}, where, std::move(call), Term());
}

Term Scope::is_provided(const Node& node) {
  const Node& name = *arguments_of(node, 1, 1)[0];
  const bool is_named = name.kind == syntax::Kind::name || name.kind == syntax::Kind::member;
  const Definition function = is_named ? global(name) : Definition();
  if (!function || !function->is_extern())
    throw Diagnostic("bad-extern", name.where, "`is_provided` takes the name of an `extern fn`");
  return is_provided_term(function, node.where);
}

}  // namespace treadle::check
