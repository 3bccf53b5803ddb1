#include "treadle/program.hpp"

#include <fmt/core.h>

#include <mutex>

#include "driver/arguments.hpp"
#include "driver/entry.hpp"
#include "driver/tuning.hpp"
#include "runtime/compile_clock.hpp"
#include "runtime/interface.hpp"

namespace treadle {
namespace {

check::DeviceFacts facts_of(const Device& device) {
  return device.backend() ? driver::facts_of(device.backend()->target) : check::DeviceFacts();
}

}  // namespace

struct Program::State {
  explicit State(const driver::Home& found) : home{.tuning_path = found.tuning_path} {
    front_end.check_module(found.read);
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

  /// An instance belongs to the checker of one set of choices.
  driver::Entry& entry(const check::Instance& instance, const Choices& choices = {}) {
    return entries.try_emplace(&instance, instance, passes::Chooser(choices)).first->second;
  }

  /// With an empty name, the tests.
  driver::Entry& entry_to_show(const std::string& name, const Arguments& arguments,
                               const Target& target, const Choices& choices = {}) {
    std::vector<Value> values;
    const check::DeviceFacts facts = driver::facts_of(target, choices);
    return entry(name.empty() ? front_end.tests(facts)
                              : front_end.instance_for(name, arguments, values, true, facts),
                 choices);
  }

  std::string explain(const std::string& name, const Arguments& arguments,
                      const driver::Targets& targets, bool uses_vendor) {
    return compiling(
        [&] { return entry_to_show(name, arguments, targets[0]).explain(targets, uses_vendor); });
  }

  std::string explain_tuned(const Signature& function, const Arguments& arguments,
                            const Device& device) {
    const Target& target = device.backend()->target;
    std::vector<Value> values;
    const runtime::Interface interface = driver::interface_of(
        function,
        front_end.instance_for(function.name, arguments, values, true, driver::facts_of(target)),
        arguments, values);
    const driver::Tuned* tuned = tuned_for(function, interface, arguments, device);
    const Choices choices = tuned != nullptr ? tuned->choices : Choices();
    driver::Entry& shown = entry_to_show(function.name, arguments, target, choices);
    std::string text;
    for (const driver::Tuned& result : tuning().results()) {
      if (result.function != driver::label_of(function, interface, arguments)) continue;
      text += fmt::format("{} for {} on {}\n", &result == tuned ? "tuned" : "not used: the tuning",
                          driver::sizes_text(result.sizes), result.device);
      if (&result != tuned) continue;
      const std::vector<Knob> knobs = knobs_of(shown, target, choices);
      for (const auto& choice : choices) {
        text += fmt::format("  {} = {}{}\n", choice.first, choice.second,
                            driver::is_taken(choice, knobs) ? "" : ", which is not on offer");
      }
    }
    return text + shown.explain(driver::targets_of(device, false), device.uses_vendor());
  }

  const driver::Tuning& tuning() {
    if (!saved) saved = home.tuning();
    return *saved;
  }

  const driver::Tuned* tuned_for(const Signature& function, const runtime::Interface& interface,
                                 const Arguments& arguments, const Device& device) {
    if (!device.backend() || tuning().results().empty()) return nullptr;
    return tuning().find(driver::label_of(function, interface, arguments),
                         runtime::tuning_name(device), runtime::sizes_of(interface, arguments));
  }

  std::vector<Knob> knobs_of(driver::Entry& tuned, const Target& target, const Choices& choices) {
    std::vector<Knob> knobs = front_end.knobs(driver::facts_of(target, choices));
    std::ranges::copy(tuned.split_for(target).knobs, std::back_inserter(knobs));
    return knobs;
  }

  void warn_of_stale_choices(driver::Entry& tuned, const Target& target, const Choices& choices) {
    const std::vector<Knob> knobs = knobs_of(tuned, target, choices);
    for (const auto& choice : choices) {
      if (driver::is_taken(choice, knobs)) continue;
      return fmt::print(stderr, "warning: {} has `{} = {}`, which is not on offer; tune again\n",
                        home.tuning_path, choice.first, choice.second);
    }
  }

  /// What all the calls of a function with the same key have in common.
  struct Binding {
    const check::Instance* instance;
    runtime::Interface interface;
    driver::Entry* entry = nullptr;  ///< from the first call
  };

  Binding& binding_for(const Signature& function, const Arguments& arguments,
                       check::DeviceFacts device, const driver::Tuned* tuned) {
    std::string key = driver::key_of(function, arguments);
    key += {static_cast<char>(device.is_gpu), static_cast<char>(device.has_team_threads),
            static_cast<char>(device.lanes)};
    auto found = bindings.find({&function, tuned, key});
    if (found != bindings.end()) return found->second;
    const runtime::Compiling checking;
    if (tuned != nullptr) device.tuned = tuned->choices;
    std::vector<Value> values;
    const check::Instance& instance =
        front_end.instance_for(function.name, arguments, values, false, device);
    return bindings[{&function, tuned, key}] = {
               &instance, driver::interface_of(function, instance, arguments, values)};
  }

  const Binding& ready(const Signature& function, const Arguments& arguments,
                       const Device& device) {
    Binding* binding = &binding_for(function, arguments, facts_of(device), nullptr);
    const driver::Tuned* tuned = tuned_for(function, binding->interface, arguments, device);
    if (tuned != nullptr) binding = &binding_for(function, arguments, facts_of(device), tuned);
    if (binding->entry != nullptr) return *binding;
    const runtime::Compiling lowering;
    binding->entry = &entry(*binding->instance, tuned != nullptr ? tuned->choices : Choices());
    if (tuned != nullptr)
      warn_of_stale_choices(*binding->entry, device.backend()->target, tuned->choices);
    return *binding;
  }

  driver::Home home;                    ///< without its reader
  std::optional<driver::Tuning> saved;  ///< from the first call on a device
  std::map<std::tuple<const Signature*, const driver::Tuned*, std::string>, Binding> bindings;
  std::recursive_mutex mutex;
  driver::FrontEnd front_end;
  std::vector<Signature> signatures;
  std::vector<std::string> tests;
  std::map<const check::Instance*, driver::Entry> entries;
};

Program Program::load(const std::string& path) {
  return Program(std::make_shared<State>(driver::Home::of_file(path)));
}

Program Program::compile(std::string text, std::string name) {
  return Program(std::make_shared<State>(driver::Home{[&](check::Modules & modules) -> auto& {
    return modules.add_text(std::move(text), std::move(name));
}
}  // namespace treadle
));
}

Program Program::library(const std::string& name) {
  return Program(std::make_shared<State>(driver::Home::of_library(name)));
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
    const State::Binding& binding = state_->ready(signature, arguments, device);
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
  if (name.empty())
    return state_->explain(name, arguments, driver::targets_of(device, false),
                           device.uses_vendor());
  return state_->compiling(
      [&] { return state_->explain_tuned(function(name), arguments, device); });
}

std::string Program::explain(const std::string& name, EmitTarget target, const Arguments& arguments,
                             bool uses_vendor) const {
  if (target == EmitTarget::ir || target == EmitTarget::host)
    throw Error("loops can be explained for cpu, cuda or opencl");
  return state_->explain(name.empty() ? name : function(name).name, arguments,
                         {driver::target_to_show(target)}, uses_vendor);
}

}  // namespace treadle
