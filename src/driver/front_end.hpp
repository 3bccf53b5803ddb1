// From source to functions that are known to be well typed and free of races.
#pragma once

#include <set>

#include "analysis/races.hpp"
#include "check/checker.hpp"
#include "treadle/program.hpp"

namespace treadle::driver {

/// A function in the value stage.
struct Lowered {
  ir::Function as_written;
  ir::Function normalised;
  std::vector<analysis::Accumulation> accumulations;

  /// What the interpreter runs.
  ir::Function reference() const;
};

Lowered lower_and_check(const check::Instance& instance);

/// Every method but `diagnose` and `check_module` throws a Diagnostic.
class FrontEnd {
 public:
  FrontEnd();

  using Reader = std::function<const check::Module&(check::Modules&)>;
  /// Checks every declaration.
  std::vector<Diagnostic> diagnose(const Reader& read);
  /// The same, but throws an Error that holds all the diagnostics.
  void check_module(const Reader& read);
  /// Checks nothing until it is asked for, for a module that is known to be right.
  void open(const Reader& read) { module_ = &read(modules_); }
  check::Modules& modules() { return modules_; }
  /// The types that the variable declared at `where` has in the functions checked so far.
  std::set<std::string> types_of_variable(const Location& where) const;
  const check::Module& module() const { return *module_; }
  std::vector<Signature> signatures();

  /// The instance that takes `arguments`, and those in order, converted and with defaults. When
  /// `only_to_show`, a missing argument is no fault and a type left open is f32.
  const check::Instance& instance_for(const std::string& name, const Arguments& arguments,
                                      std::vector<Value>& values, bool only_to_show,
                                      const check::DeviceFacts& device);
  /// The tunes that the instances for `device` have used.
  std::vector<Knob> knobs(const check::DeviceFacts& device) const;
  const check::Instance& tests(const check::DeviceFacts& device);

 private:
  void check_declaration(const syntax::Declaration& declaration);
  void check_function(check::Definition function);
  check::Specialisation sample(check::Definition function, Scalar type);
  /// What `find` gives for `device`. Devices share one checker until a `tune` tells them apart.
  const check::Instance& on(const check::DeviceFacts& device,
                            const std::function<const check::Instance&(check::Checker&)>& find);
  const check::Instance& instance_for(check::Checker& checker, const std::string& name,
                                      const Arguments& arguments, std::vector<Value>& values,
                                      bool only_to_show);

  check::Modules modules_;
  check::Checker checker_;
  std::map<check::DeviceFacts, check::Checker> checkers_by_device_;
  const check::Module* module_ = nullptr;
};

}  // namespace treadle::driver
