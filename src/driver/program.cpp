#include "treadle/program.hpp"

#include <fmt/core.h>

#include <mutex>

#include "driver/arguments.hpp"
#include "driver/entry.hpp"
#include "runtime/interface.hpp"

namespace treadle {

struct Program::State {
  explicit State(const std::function<const check::Module&(check::Modules&)>& read) {
    front_end.check_module(read);
    signatures = front_end.signatures();
    for (const syntax::Declaration& declaration : front_end.module().declarations) {
      if (declaration.kind == syntax::Declaration::Kind::test) tests.push_back(declaration.name);
    }
  }

  /// Runs `action` alone, and turns its Diagnostic into an Error.
  template <class Action>
  auto compiling(const Action& action) {
    const std::scoped_lock lock(mutex);
    try {
      return action();
    } catch (const Diagnostic& diagnostic) {
      throw Error(diagnostic.render());
    }
  }

  driver::Entry& entry(const check::Instance& instance) {
    return entries.try_emplace(&instance, instance).first->second;
  }

  /// With an empty name, the tests.
  driver::Entry& entry_to_show(const std::string& name, const Arguments& arguments,
                               const Target& target) {
    std::vector<Value> values;
    return entry(name.empty() ? front_end.tests(driver::facts_of(target))
                              : front_end.instance_for(name, arguments, values, true,
                                                       driver::facts_of(target)));
  }

  std::string explain(const std::string& name, const Arguments& arguments, const Target& target,
                      bool uses_vendor) {
    return compiling(
        [&] { return entry_to_show(name, arguments, target).explain(target, uses_vendor); });
  }

  /// What all the calls of a function with the same key have in common.
  struct Binding {
    driver::Entry* entry;
    runtime::Interface interface;
  };

  const Binding& binding_for(const Signature& function, const Arguments& arguments,
                             const check::DeviceFacts& device) {
    std::string key = driver::key_of(function, arguments);
    key += {static_cast<char>(device.is_gpu), static_cast<char>(device.lanes)};
    auto found = bindings.find({&function, key});
    if (found != bindings.end()) return found->second;
    std::vector<Value> values;
    const check::Instance& instance =
        front_end.instance_for(function.name, arguments, values, false, device);
    return bindings[{&function, key}] = {
               &entry(instance), driver::interface_of(function, instance, arguments, values)};
  }

  std::map<std::pair<const Signature*, std::string>, Binding> bindings;
  std::recursive_mutex mutex;
  driver::FrontEnd front_end;
  std::vector<Signature> signatures;
  std::vector<std::string> tests;
  std::map<const check::Instance*, driver::Entry> entries;
};

namespace {

check::DeviceFacts facts_of(const Device& device) {
  return device.backend() ? driver::facts_of(device.backend()->target) : check::DeviceFacts();
}

}  // namespace

Program Program::load(const std::string& path) {
  return Program(std::make_shared<State>([&](check::Modules & modules) -> auto& {
    return modules.load(path);
  }));
}

Program Program::compile(std::string text, std::string name) {
  return Program(std::make_shared<State>([&](check::Modules & modules) -> auto& {
    return modules.add_text(std::move(text), std::move(name));
  }));
}

Program Program::library(const std::string& name) {
  return Program(std::make_shared<State>([&](check::Modules & modules) -> auto& {
    const check::Module* module = modules.library(name);
    if (module == nullptr) throw Error(fmt::format("the library has no module `{}`", name));
    return *module;
  }));
}

const std::vector<Signature>& Program::functions() const { return state_->signatures; }

const std::vector<std::string>& Program::tests() const { return state_->tests; }

const Signature& Program::function(const std::string& name) const {
  std::vector<std::string> names;
  for (const Signature& signature : functions()) {
    if (signature.name == name) return signature;
    names.push_back(signature.name);
  }
  const std::string hint =
      state_->front_end.module().find(name) != nullptr ? "mark it `pub`" : suggest(name, names);
  throw Error(fmt::format("{} has no `pub fn {}`{}{}", state_->front_end.module().source.name, name,
                          hint.empty() ? "" : "; ", hint));
}

Value Program::call(const std::string& name, Arguments& arguments, const Device& device,
                    const CallOptions& options) const {
  const Signature& signature = function(name);
  return state_->compiling([&] {
    const State::Binding& binding = state_->binding_for(signature, arguments, facts_of(device));
    return runtime::call_through(binding.interface, arguments, device, [&](const Slots& slots) {
      return binding.entry->call(slots, device, runtime::completed(options, device));
    });
  });
}

void Program::run_test(std::size_t index, const Device& device, const CallOptions& options) const {
  if (index >= tests().size()) throw Error(fmt::format("there is no test number {}", index));
  state_->compiling([&] {
    state_->entry(state_->front_end.tests(facts_of(device)))
        .call({{index}}, device, runtime::completed(options, device));
  });
}

std::string Program::emit(const std::string& name, EmitTarget target,
                          const Arguments& arguments) const {
  return state_->compiling([&] {
    return state_
        ->entry_to_show(name.empty() ? name : function(name).name, arguments,
                        driver::target_to_show(target))
        .emit(target);
  });
}

std::string Program::explain(const std::string& name, const Device& device,
                             const Arguments& arguments) const {
  if (!device.backend()) return "The reference interpreter runs every loop in order.\n";
  return state_->explain(name.empty() ? name : function(name).name, arguments,
                         device.backend()->target, device.uses_vendor());
}

std::string Program::explain(const std::string& name, EmitTarget target, const Arguments& arguments,
                             bool uses_vendor) const {
  if (target == EmitTarget::ir || target == EmitTarget::host)
    throw Error("loops can be explained for cpu, cuda or opencl");
  return state_->explain(name.empty() ? name : function(name).name, arguments,
                         driver::target_to_show(target), uses_vendor);
}

}  // namespace treadle
