#include "treadle/program.hpp"

#include <fmt/core.h>

#include <mutex>

#include "base/leaves.hpp"
#include "driver/arguments.hpp"
#include "driver/borrowed.hpp"
#include "driver/entry.hpp"

namespace treadle {

namespace {

check::DeviceFacts facts_of(const Target& target) {
  return {target.has_groups(), target.has_groups() ? 32 : target.lanes};
}

}  // namespace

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
    return entry(name.empty()
                     ? front_end.tests(facts_of(target))
                     : front_end.instance_for(name, arguments, values, true, facts_of(target)));
  }

  std::string explain(const std::string& name, const Arguments& arguments, const Target& target) {
    return compiling([&] { return entry_to_show(name, arguments, target).explain(target); });
  }

  /// What all the calls of a function with the same key have in common.
  struct Binding {
    const check::Instance* instance;
    driver::Entry* entry;
    std::vector<Value> defaults;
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
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (arguments.contains(function.parameters[i].name)) values[i] = {};
    }
    return bindings[{&function, key}] = {&instance, &entry(instance), std::move(values)};
  }

  std::map<std::pair<const Signature*, std::string>, Binding> bindings;
  std::recursive_mutex mutex;
  driver::FrontEnd front_end;
  std::vector<Signature> signatures;
  std::vector<std::string> tests;
  std::map<const check::Instance*, driver::Entry> entries;
};

namespace {

CallOptions completed(CallOptions options) {
  if (!options.print)
    options.print = [](const std::string& line) { fmt::print(stderr, "{}\n", line); };
  return options;
}

check::DeviceFacts facts_of(const Device& device) {
  return device.backend() ? facts_of(device.backend()->target) : check::DeviceFacts();
}

/// Gives each array of `value` elements that no other value shares.
void unshare(Value& value, DeviceAllocator* device) {
  for (Value& field : value.fields()) unshare(field, device);
  if (value.is_record() || value.buffer().use_count() == 1 || value.buffer()->is_borrowed()) return;
  const Value own = Value::zeros_of(value.type());
  own.buffer()->copy_from(*value.buffer(), value.buffer()->is_only_on_device() ? device : nullptr);
  value = own;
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
  const std::vector<Parameter>& parameters = signature.parameters;
  DeviceAllocator* memory = device.backend() ? device.backend()->allocator() : nullptr;
  for (const Parameter& parameter : parameters) {
    if (parameter.is_inout && arguments.contains(parameter.name))
      unshare(arguments[parameter.name], memory);
  }
  return state_->compiling([&] {
    const State::Binding& binding = state_->binding_for(signature, arguments, facts_of(device));
    const check::Instance& instance = *binding.instance;
    driver::Loans loans;
    Slots slots;
    slots.reserve(4 * parameters.size());
    std::vector<std::pair<std::size_t, Value>> homes;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const Parameter& parameter = parameters[i];
      const auto given = arguments.find(parameter.name);
      const Value value = given == arguments.end()
                              ? binding.defaults[i]
                              : driver::as_type(given->second, instance.parameter(i).type,
                                                parameter.name, !parameter.is_inout);
      loans.add(parameter.name, value, parameter.is_inout);
      append_slots(value, slots);
      if (parameter.is_inout) homes.emplace_back(i, value);
    }
    const Slots results =
        binding.entry->call(slots, device, options.print ? options : completed(options));

    std::size_t next = 0;
    Value result = take_value(instance.result, results, next);
    driver::Loans::detach(result, nullptr, memory);
    std::vector<Value> changed;
    for (const auto& [i, home] : homes) {
      changed.push_back(take_value(instance.parameter(i).type, results, next));
      driver::Loans::detach(changed.back(), &home, memory);
    }
    for (std::size_t k = 0; k < homes.size(); ++k) {
      driver::Loans::write_back(homes[k].second, changed[k], memory);
      arguments[parameters[homes[k].first].name] = homes[k].second;
    }
    if (loans.any()) device.synchronise();
    return result;
  });
}

void Program::run_test(std::size_t index, const Device& device, const CallOptions& options) const {
  if (index >= tests().size()) throw Error(fmt::format("there is no test number {}", index));
  state_->compiling([&] {
    state_->entry(state_->front_end.tests(facts_of(device)))
        .call({{index}}, device, completed(options));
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
                         device.backend()->target);
}

std::string Program::explain(const std::string& name, EmitTarget target,
                             const Arguments& arguments) const {
  if (target == EmitTarget::ir || target == EmitTarget::host)
    throw Error("loops can be explained for cpu, cuda or opencl");
  return state_->explain(name.empty() ? name : function(name).name, arguments,
                         driver::target_to_show(target));
}

}  // namespace treadle
