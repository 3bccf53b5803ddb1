// `extern fn`: the types that C can take, and the choice between the provider and the body.
#include <fmt/core.h>

#include <filesystem>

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

}  // namespace

Term Scope::routine(Kind kind, Definition function, const Location& where) const {
  Term term{kind, kind == Kind::is_provided ? Type::of(Scalar::boolean) : instance_.result, where};
  term.pieces = {located(*function.module, function->provider.text), function->name};
  return term;
}

Term Scope::extern_body(const syntax::Declaration& declaration, Term fallback) {
  const Location where = declaration.where;
  require(!declaration.provider.text.empty(), declaration.provider.where, "needs a provider");
  require(declaration.type_parameters.empty(), where, "cannot be generic");
  require(instance_.result.is_nothing() || instance_.result.is_scalar(), declaration.type.where,
          "gives one scalar or nothing", "pass an array for it to fill, as `inout`");
  Term call = routine(Kind::foreign, {&module_, &declaration}, where);
  std::size_t reals = 0;
  for (std::size_t i = 0; i < instance_.parameters.size(); ++i) {
    const Variable& parameter = instance_.parameter(i);
    const Type& type = parameter.type;
    const bool is_pointer = type.is_array() || parameter.is_assignable();
    require(type.kind == Type::Kind::scalar || (type.is_complex() && is_pointer),
            declaration.parameters[i].type.where, "takes scalars and arrays of numbers",
            "pass each field by itself, and a complex number as `[1]c32`");
    reals += !is_pointer && is_float(type.scalar) ? 1 : 0;
    require(i < Routine::max_arguments && reals <= Routine::max_reals, parameter.where,
            fmt::format("has at most {} parameters, {} of them floats", Routine::max_arguments,
                        Routine::max_reals));
    call.operands.push_back({Kind::variable, type, parameter.where});
    call.operands.back().number = instance_.parameters[i].variable;
  }
  instance_.is_extern = true;
  if (!call.type.is_nothing()) call = make_term(Kind::leave_function, {}, where, std::move(call));
  if (fallback) {
    instance_.returns_early = true;
    call = make_term(Kind::conditional, {}, where,
                     routine(Kind::is_provided, {&module_, &declaration}, where), std::move(call),
                     std::move(fallback));
  }
  return make_term(Kind::block, {}, where, std::move(call), Term());
}

Term Scope::is_provided(const Node& node) {
  const Node& name = *arguments_of(node, 1, 1)[0];
  const bool is_named = name.kind == syntax::Kind::name || name.kind == syntax::Kind::member;
  const Definition function = is_named ? global(name) : Definition();
  if (!function || !function->provider)
    throw Diagnostic("bad-extern", name.where, "`is_provided` takes the name of an `extern fn`");
  return routine(Kind::is_provided, function, node.where);
}

}  // namespace treadle::check
