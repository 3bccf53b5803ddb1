#include "driver/front_end.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "driver/arguments.hpp"
#include "interpret/interpret.hpp"
#include "ir/inspect.hpp"
#include "lower/lower.hpp"
#include "passes/accumulations.hpp"
#include "passes/simplify.hpp"
#include "runtime/interface.hpp"

namespace treadle::driver {
namespace {

using check::Definition;
using syntax::Declaration;

constexpr std::uint64_t max_constant_steps = 100'000'000;
constexpr std::size_t max_diagnostics = 20;

Value evaluate(const check::Instance& instance) {
  const CallOptions quiet{.print = [](const std::string&) {}};
  std::size_t next = 0;
  return take_value(
      instance.result,
      interpret::interpret(lower_and_check(instance).reference(), {}, quiet, max_constant_steps),
      next);
}

}  // namespace

ir::Function Lowered::reference() const {
  ir::Function function = as_written;
  std::vector<analysis::Accumulation> sums = accumulations;
  passes::widen_float_sums(function, sums);
  return function;
}

Lowered lower_and_check(const check::Instance& instance) {
  lower::SharedArrays shared;
  const auto lower_as = [&](lower::Chunks chunks) {
    Lowered lowered{lower::lower(instance, shared, chunks)};
    ir::verify(lowered.as_written, "lowering");
    lowered.normalised = lowered.as_written;
    passes::normalise(lowered.normalised);
    return lowered;
  };
  while (true) {
    try {
      Lowered uncut = lower_as(lower::Chunks::uncut);
      uncut.accumulations = analysis::check_races(uncut.normalised);
      if (!shared.has_chunked_loops) return uncut;
      Lowered cut = lower_as(lower::Chunks::cut);
      cut.accumulations =
          analysis::same_accumulations(cut.normalised, uncut.normalised, uncut.accumulations);
      return cut;
    } catch (const Diagnostic& race) {
      if (!shared.learn_from(race)) throw;
    }
  }
}

FrontEnd::FrontEnd() : checker_(modules_, evaluate) {}

std::vector<Diagnostic> FrontEnd::diagnose(const Reader& read) {
  try {
    module_ = &read(modules_);
  } catch (const Diagnostic& diagnostic) {
    return {diagnostic};
  }
  std::set<std::string> places;
  std::vector<Diagnostic> diagnostics;
  for (const Declaration& declaration : module_->declarations) {
    try {
      if (places.size() < max_diagnostics) check_declaration(declaration);
    } catch (const Diagnostic& diagnostic) {
      if (places.insert(diagnostic.where.place()).second) diagnostics.push_back(diagnostic);
    }
  }
  return diagnostics;
}

void FrontEnd::check_module(const Reader& read) {
  std::string report;
  for (const Diagnostic& each : diagnose(read))
    report += (report.empty() ? "" : "\n") + each.render();
  if (!report.empty()) throw Error(report);
}

std::set<std::string> FrontEnd::types_of_variable(const Location& where) const {
  std::set<std::string> types;
  for (const check::Instance& instance : checker_.instances()) {
    for (const check::Variable& variable : instance.variables) {
      if (variable.where.file == where.file && variable.where.begin == where.begin &&
          variable.name == where.text())
        types.insert(variable.type.spelling());
    }
  }
  return types;
}

void FrontEnd::check_declaration(const Declaration& declaration) {
  const Definition definition{module_, &declaration};
  switch (declaration.kind) {
    case Declaration::Kind::import: break;
    case Declaration::Kind::constant:
    case Declaration::Kind::tune: checker_.constant(definition); break;
    case Declaration::Kind::structure: checker_.structure(definition); break;
    case Declaration::Kind::test:
    case Declaration::Kind::function: check_function(definition); break;
  }
}

check::Specialisation FrontEnd::sample(Definition function, Scalar type) {
  check::Specialisation specialisation;
  for (const std::string& name : function->type_parameters)
    specialisation.types[name] = Type::of(type);
  for (std::size_t i = 0; i < function->parameters.size(); ++i) {
    const syntax::Parameter& parameter = function->parameters[i];
    Type& taken = specialisation.arguments.emplace_back(
        checker_.signature_type(function, parameter.type, specialisation.types));
    if (taken.kind == Type::Kind::function) {
      specialisation.functions[i] = &checker_.keep(
          check::Closure{.parameters = {taken.fields.begin(), taken.fields.end() - 1}});
      taken = {};
    }
    if (!parameter.default_value) continue;
    const Value fallback = checker_.default_argument(function, i, taken);
    if (parameter.is_const) specialisation.constants[i] = fallback;
  }
  return specialisation;
}

void FrontEnd::check_function(Definition function) {
  const auto& parameters = function->parameters;
  checker_.signature_type(function, function->type, {});
  for (const syntax::Parameter& parameter : parameters)
    checker_.signature_type(function, parameter.type, {});
  const auto lacks_constant = [](const syntax::Parameter& parameter) {
    return parameter.is_const && !parameter.default_value;
  };
  if (std::any_of(parameters.begin(), parameters.end(), lacks_constant)) return;
  bool is_generic = !function->type_parameters.empty();
  try {
    const check::Specialisation specialisation = sample(function, Scalar::f32);
    is_generic = is_generic || !specialisation.functions.empty();
    const check::Instance& instance = checker_.instantiate(function, specialisation);
    if (specialisation.functions.empty()) lower_and_check(instance);
  } catch (Diagnostic& diagnostic) {
    // A generic function is checked at each use. Here it is faulted only for what no type can mend.
    static const std::set<std::string> of_types{"type-mismatch", "mixed-types",
                                                "bad-operand",   "unknown-field",
                                                "literal-range", "constant-failed"};
    if (!is_generic || !of_types.contains(diagnostic.name)) throw;
  }
}

std::vector<Signature> FrontEnd::signatures() {
  std::vector<Signature> all;
  for (const Declaration& declaration : module_->declarations) {
    if (declaration.kind != Declaration::Kind::function || !declaration.is_public) continue;
    const auto type = [&](const syntax::Node& node) {
      return checker_.signature_type({module_, &declaration}, node, {});
    };
    Signature signature{declaration.name, declaration.documentation, declaration.type_parameters};
    for (const syntax::Parameter& parameter : declaration.parameters) {
      signature.parameters.push_back({parameter.name.text, type(parameter.type),
                                      std::string(parameter.type.where.text()),
                                      std::string(parameter.default_value.where.text()),
                                      parameter.is_inout, parameter.is_const});
    }
    signature.result = type(declaration.type);
    signature.result_text = declaration.type.where.text();
    all.push_back(std::move(signature));
  }
  return all;
}

const check::Instance& FrontEnd::on(
    const check::DeviceFacts& device,
    const std::function<const check::Instance&(check::Checker&)>& find) {
  if (device.tuned.empty()) {
    const check::Instance& shared = find(checker_);
    if (!checker_.has_asked_device || device == checker_.device) return shared;
  }
  return find(checkers_by_device_.try_emplace(device, modules_, evaluate, device).first->second);
}

std::vector<Knob> FrontEnd::knobs(const check::DeviceFacts& device) const {
  const auto own = checkers_by_device_.find(device);
  return own == checkers_by_device_.end() ? checker_.knobs : own->second.knobs;
}

const check::Instance& FrontEnd::tests(const check::DeviceFacts& device) {
  return on(
      device, [&](check::Checker & checker) -> auto& { return checker.tests(*module_); });
}

const check::Instance& FrontEnd::instance_for(const std::string& name, const Arguments& arguments,
                                              std::vector<Value>& values, bool only_to_show,
                                              const check::DeviceFacts& device) {
  return on(
      device, [&](check::Checker & checker) -> auto& {
        values.clear();
        return instance_for(checker, name, arguments, values, only_to_show);
      });
}

const check::Instance& FrontEnd::instance_for(check::Checker& checker, const std::string& name,
                                              const Arguments& arguments,
                                              std::vector<Value>& values, bool only_to_show) {
  const Definition function{module_, module_->find(name)};
  const auto& parameters = function->parameters;
  std::vector<std::string> names;
  check::Specialisation specialisation;
  for (const syntax::Parameter& parameter : parameters) names.push_back(parameter.name.text);
  for (const auto& argument : arguments) {
    if (std::count(names.begin(), names.end(), argument.first) > 0) continue;
    const std::string hint = suggest(argument.first, names);
    throw Error(fmt::format("`{}` has no parameter `{}`{}{}", name, argument.first,
                            hint.empty() ? "" : "; ", hint));
  }
  for (const syntax::Parameter& parameter : parameters) {
    if (parameter.type.kind == syntax::Kind::function_type) {
      throw Error(fmt::format("`{}` takes the function `{}`, so only Treadle code can call it",
                              name, parameter.name.text));
    }
    if (const auto given = arguments.find(parameter.name.text); given != arguments.end()) {
      bind_from_value(checker.signature_type(function, parameter.type, {}), given->second,
                      specialisation.types);
    } else if (!parameter.default_value && (!only_to_show || parameter.is_const)) {
      throw Error(fmt::format("`{}` needs the argument `{}`", name,
                              parameter.name.where.through(parameter.type.where).text()));
    }
  }
  for (const std::string& type : function->type_parameters) {
    if (specialisation.types.emplace(type, Type::of(Scalar::f32)).second && !only_to_show) {
      throw Error(fmt::format("no argument settles the type `{}` of `{}`", type, name));
    }
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    Type type = checker.signature_type(function, parameters[i].type, specialisation.types);
    const auto given = arguments.find(names[i]);
    values.push_back(given != arguments.end()
                         ? runtime::as_type(given->second, type, names[i], !parameters[i].is_inout)
                     : parameters[i].default_value ? checker.default_argument(function, i, type)
                                                   : Value());
    if (parameters[i].is_const) {
      specialisation.constants[i] = values[i];
      type = check::with_extents_of(type, values[i], parameters[i].name.where);
    }
    specialisation.arguments.push_back(std::move(type));
  }
  return checker.instantiate(function, specialisation);
}

}  // namespace treadle::driver
