// Checks declarations on demand and remembers the results. Every fault is a thrown Diagnostic.
#pragma once

#include <deque>

#include "base/choices.hpp"
#include "base/target.hpp"
#include "check/modules.hpp"
#include "check/term.hpp"

namespace treadle::check {

/// A declaration together with the module in whose scope it stands.
struct Definition {
  const Module* module = nullptr;
  const syntax::Declaration* declaration = nullptr;

  explicit operator bool() const { return declaration != nullptr; }
  const syntax::Declaration* operator->() const { return declaration; }
};

/// Whether an expression is made only of literals, and so takes its type from its context.
enum class Literal { no, integer, real };

struct Constant {
  Type type;
  Value value;
  Literal literal = Literal::no;
};

using TypeBindings = std::map<std::string, Type>;

/// A lambda, with what it knows of the place where it was written.
struct Closure {
  struct Capture {
    std::string name;
    const Closure* function = nullptr;  ///< unless it is a variable
    Type signature;
  };

  const Module* module = nullptr;
  const syntax::Node* lambda = nullptr;  ///< null stands for any function, to check its caller
  std::vector<Type> parameters;          ///< as far as they are declared; the others are nothing
  TypeBindings types;
  std::vector<std::pair<std::string, Constant>> constants;
  std::vector<Capture> captures;  ///< they reach it as the fields of one tuple
  std::vector<const syntax::Declaration*> enclosing;
};

/// What `device` means in a `tune`. The defaults are the interpreter's.
struct DeviceFacts {
  bool is_gpu = false;
  bool has_team_threads = false;
  std::int64_t lanes = 1;
  std::int64_t on_chip_bytes = Target::on_chip_bytes;
  Choices tuned;  ///< what a tuning has found best there

  auto operator<=>(const DeviceFacts&) const = default;
};

/// What one instance of a function differs by.
struct Specialisation {
  TypeBindings types;
  std::vector<Type> arguments;
  std::map<std::size_t, Value> constants;           ///< by parameter
  std::map<std::size_t, const Closure*> functions;  ///< the same; the argument is their captures
};

class Checker {
 public:
  /// Runs a function without parameters at compile time.
  using Evaluator = std::function<Value(const Instance&)>;

  Checker(Modules& modules, Evaluator evaluator, const DeviceFacts& device = {})
      : modules(modules), evaluate(std::move(evaluator)), device(device) {}

  /// `arguments` are the places that a mismatch of sizes is reported at; it may be empty.
  const Instance& instantiate(Definition function, const Specialisation& specialisation,
                              const std::vector<Location>& arguments = {});
  /// The result of `signature` may be open, and the body then settles it.
  const Instance& instantiate(const Closure& closure, const Type& signature, const Type& captures);
  const Closure& keep(Closure closure);
  const syntax::Node& keep(syntax::Node node) { return nodes_.emplace_back(std::move(node)); }
  /// A function that takes an i64 and runs the test block of that number.
  const Instance& tests(const Module& module);
  const Constant& constant(Definition definition);
  const Type& structure(Definition definition);

  /// A type of a function's signature, with its unbound type parameters left open and with only
  /// those sizes that depend on no parameter.
  Type signature_type(Definition function, const syntax::Node& type, const TypeBindings& bound);
  Value default_argument(Definition function, std::size_t parameter, const Type& type);

  const std::deque<Instance>& instances() const { return instances_; }

  Modules& modules;
  Evaluator evaluate;
  DeviceFacts device;
  bool has_asked_device = false;
  std::vector<Knob> knobs;  ///< the tunes that have been used
  int depth = 0;            ///< of the terms being checked, through calls

 private:
  /// Marks a declaration as being checked, which finds recursion and circular definitions.
  class InProgress;

  const Instance& instance(const void* source, std::string key, Instance blank,
                           const std::function<void(Instance&)>& check);
  // tunes.cpp
  Constant tune(Definition definition);
  void choose_tunes(const Module& module);
  void choose_tunes(const Module& module, const Choices& pinned);

  std::vector<const syntax::Declaration*> in_progress_;
  std::deque<Instance> instances_;
  std::deque<Closure> closures_;
  std::deque<syntax::Node> nodes_;
  std::map<const syntax::Declaration*, std::size_t> choices_;  ///< of the tunes
  std::map<std::pair<const void*, std::string>, const Instance*> instance_by_key_;
  std::map<const syntax::Declaration*, Constant> constants_;
  std::map<const syntax::Declaration*, Type> structures_;
};

/// Binds the type parameters in `pattern` that `actual` settles and that are not yet bound.
void bind_type_parameters(const Type& pattern, const Type& actual, TypeBindings& bindings);
bool is_open(const Type& type);
/// `type` with the extents that the constant `value` turned out to have.
Type with_extents_of(Type type, const Value& value, const Location& where);

}  // namespace treadle::check
