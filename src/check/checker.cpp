#include "check/checker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/leaves.hpp"
#include "check/lifetimes.hpp"
#include "check/scope.hpp"

namespace treadle::check {
namespace {

using syntax::Declaration;

constexpr std::size_t max_instances = 20000;
constexpr std::size_t max_chain = 128;

std::string key_of(const Specialisation& specialisation) {
  std::string key;
  for (const auto& [name, type] : specialisation.types) key += type.spelling() + ";";
  for (const Type& type : specialisation.arguments) key += type.spelling() + ";";
  for (const auto& [parameter, value] : specialisation.constants) {
    for (const Value& leaf : leaves_of(value)) {
      key.append(static_cast<const char*>(leaf.bytes()), leaf.count() * size_of(leaf.scalar()));
    }
  }
  for (const auto& [parameter, closure] : specialisation.functions)
    key += fmt::format("{};", static_cast<const void*>(closure));
  return key;
}

}  // namespace

class Checker::InProgress {
 public:
  InProgress(Checker& checker, Definition definition) : stack_(checker.in_progress_) {
    if (std::find(stack_.begin(), stack_.end(), definition.declaration) != stack_.end()) {
      const bool is_function = definition->kind == Declaration::Kind::function;
      throw Diagnostic(
          "recursion", definition->where,
          fmt::format("`{}` {} itself", definition->name,
                      is_function ? "calls" : "is defined in terms of"),
          is_function ? "there is no recursion: use a loop, with an array as the stack" : "");
    }
    if (stack_.size() == max_chain) {
      throw Diagnostic(
          "too-deep", definition->where,
          fmt::format("definitions use each other more than {} levels deep", max_chain));
    }
    stack_.push_back(definition.declaration);
  }
  InProgress(const InProgress&) = delete;
  ~InProgress() { stack_.pop_back(); }

 private:
  std::vector<const Declaration*>& stack_;
};

const Instance& Checker::instance(const void* source, std::string key, Instance blank,
                                  const std::function<void(Instance&)>& check) {
  const std::pair identity{source, std::move(key)};
  if (const auto found = instance_by_key_.find(identity); found != instance_by_key_.end()) {
    return *found->second;
  }
  if (instances_.size() >= max_instances) {
    throw Diagnostic(
        "too-large", blank.where,
        fmt::format("the program needs over {} instances of functions", max_instances));
  }
  check(blank);
  find_lifetimes(blank);
  blank.needs_run = contains(blank.body, needs_run);
  return *(instance_by_key_[identity] = &instances_.emplace_back(std::move(blank)));
}

const Instance& Checker::instantiate(Definition function, const Specialisation& specialisation,
                                     const std::vector<Location>& arguments) {
  return instance(function.declaration, key_of(specialisation), {function->name, function->where},
                  [&](Instance& blank) {
                    const InProgress in_progress(*this, function);
                    Scope(*this, *function.module, blank, specialisation.types)
                        .function(*function.declaration, specialisation, arguments);
                  });
}

const Instance& Checker::instantiate(const Closure& closure, const Type& signature,
                                     const Type& captures) {
  // A lambda may use the function that it was passed to, and that is no recursion.
  struct Restore {
    std::vector<const Declaration*>& stack;
    std::vector<const Declaration*> callers;
    ~Restore() { stack = std::move(callers); }
  } const restore{in_progress_, std::exchange(in_progress_, closure.enclosing)};
  return instance(
      &closure, signature.spelling() + captures.spelling(), {"lambda", closure.lambda->where},
      [&](Instance& blank) {
        Scope(*this, *closure.module, blank, closure.types).lambda(closure, signature, captures);
      });
}

const Closure& Checker::keep(Closure closure) {
  closure.enclosing = in_progress_;
  return closures_.emplace_back(std::move(closure));
}

const Instance& Checker::tests(const Module& module) {
  const Instance*& known = instance_by_key_[{&module, ""}];
  if (known != nullptr) return *known;
  const Type i64 = Type::of(Scalar::i64);
  Instance all{.name = "tests", .variables = {{"test", i64}}, .parameters = {{0}}};
  all.body.kind = Kind::block;
  std::int64_t number = 0;
  for (const Declaration& declaration : module.declarations) {
    if (declaration.kind != Declaration::Kind::test) continue;
    const Location where = declaration.where;
    Term chosen = make_term(Kind::primitive, Type::of(Scalar::boolean), where,
                            Term{Kind::variable, i64}, constant_term(Value::of(number++), where));
    chosen.op = ir::Op::equal;
    Term call{Kind::call, {}, where};
    call.callee = &instantiate({&module, &declaration}, {});
    all.body.operands.push_back(
        make_term(Kind::conditional, {}, where, std::move(chosen), std::move(call), Term()));
  }
  all.body.operands.emplace_back();
  return *(known = &instances_.emplace_back(std::move(all)));
}

const Constant& Checker::constant(Definition definition) {
  const Declaration& declaration = *definition.declaration;
  if (const auto found = constants_.find(&declaration); found != constants_.end()) {
    return found->second;
  }
  const InProgress in_progress(*this, definition);
  if (declaration.kind == Declaration::Kind::tune)
    return constants_[&declaration] = tune(definition);
  Instance context{declaration.name, declaration.where};
  Scope scope(*this, *definition.module, context, {});
  return constants_[&declaration] = scope.constant(declaration.type, declaration.body);
}

const Type& Checker::structure(Definition definition) {
  if (const auto found = structures_.find(definition.declaration); found != structures_.end()) {
    return found->second;
  }
  const InProgress in_progress(*this, definition);
  Instance context;
  Type type = Scope(*this, *definition.module, context, {}).structure(*definition.declaration);
  // Structs of different modules are different types, also when they share a name.
  const auto is_taken = [&](const auto& entry) { return entry.second.name == type.name; };
  if (std::any_of(structures_.begin(), structures_.end(), is_taken)) {
    type.name = definition.module->name + "." + type.name;
  }
  return structures_[definition.declaration] = std::move(type);
}

Type Checker::signature_type(Definition function, const syntax::Node& type,
                             const TypeBindings& bound) {
  TypeBindings types = bound;
  for (const std::string& name : function->type_parameters) {
    types.emplace(name, Type{.kind = Type::Kind::parameter, .name = name});
  }
  Instance context;
  return Scope(*this, *function.module, context, types).outline(*function.declaration, type);
}

Value Checker::default_argument(Definition function, std::size_t parameter, const Type& type) {
  Instance context{function->name, function->where};
  TypeBindings types;
  bind_type_parameters(signature_type(function, function->parameters[parameter].type, {}), type,
                       types);
  Scope scope(*this, *function.module, context, types);
  return scope.constant_as(type, function->parameters[parameter].default_value).value;
}

void bind_type_parameters(const Type& pattern, const Type& actual, TypeBindings& bindings) {
  if (pattern.kind == Type::Kind::parameter) bindings.emplace(pattern.name, actual.element());
  for (std::size_t i = 0; i < std::min(pattern.fields.size(), actual.fields.size()); ++i) {
    bind_type_parameters(pattern.fields[i], actual.fields[i], bindings);
  }
}

bool is_open(const Type& type) {
  return type.kind == Type::Kind::parameter ||
         std::any_of(type.fields.begin(), type.fields.end(), is_open);
}

}  // namespace treadle::check
