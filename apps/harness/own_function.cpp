#include "harness/own_function.hpp"

#include <fmt/core.h>

#include "harness/output.hpp"
#include "observe/profiler.hpp"
#include "runtime/compile_clock.hpp"
#include "runtime/cpp_compiler.hpp"
#include "runtime/observer.hpp"

namespace treadle::harness {
namespace {

/// What the process's command line has asked for, and what that has cost.
struct TuningRequest {
  std::optional<TuningOptions> options;
  double seconds_spent = 0;
};

TuningRequest& tuning_request() {
  static TuningRequest request;
  return request;
}

double working_clock() {
  return runtime::host_clock() - runtime::Compiling::seconds() - tuning_request().seconds_spent;
}

/// The functions of a module share its checked source and its compiled code. Each device has its
/// own, as the calls of one Program run one at a time.
class Modules {
 public:
  Program get(const std::string& name, const Device& device) {
    const std::lock_guard lock(mutex_);
    std::optional<Program>& program = programs_[name][device.backend().get()];
    const runtime::Compiling checking;
    if (!program) program = Program::library(name);
    return *program;
  }

  void forget(const std::string& name) {
    const std::lock_guard lock(mutex_);
    programs_.erase(name);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::map<const void*, std::optional<Program>>> programs_;
};

Modules& modules() {
  // Never destroyed: at exit a device's driver may be gone before it.
  static auto& all = *new Modules;
  return all;
}

}  // namespace

void OwnFunction::tune_with(const TuningOptions& options) { tuning_request().options = options; }

runtime::Sizes OwnFunction::sizes_of(const Arguments& arguments) const {
  if (precompiled_) return runtime::sizes_of(precompiled_->interface(), arguments);
  runtime::Interface given;
  for (const auto& [name, value] : arguments) given.parameters.push_back({name, value.type()});
  return runtime::sizes_of(given, arguments);
}

void OwnFunction::tune(const Arguments& arguments, const Device& device) const {
  const runtime::Sizes sizes = sizes_of(arguments);
  for (const runtime::Sizes& done : tuned_now_) {
    if (runtime::classes_apart(done, sizes) == 0) return;
  }
  const Stopwatch stopwatch;
  const Program source = modules().get(module_, device);
  const tune::Report report = tuning_request().options->tune(
      driver::Home::of_library(module_), source.function(plain_name()), arguments, device);
  note(tune::text_of(report));
  tuned_now_.push_back(sizes);
  tuning_.reset();
  modules().forget(module_);
  tuning_request().seconds_spent += stopwatch.seconds();
}

bool OwnFunction::has_tuned_form(const Arguments& arguments, const Device& device) const {
  const driver::Home home = driver::Home::of_library(module_);
  if (!tuning_) tuning_ = home.tuning();
  if (tuning_->results().empty()) return false;
  const driver::Tuned* tuned =
      tuning_->find(name_, runtime::tuning_name(device), sizes_of(arguments));
  if (tuned == nullptr || tuned->choices.empty()) return false;
  try {
    runtime::find_compiler();
    return true;
  } catch (const Error& error) {
    note(fmt::format("warning: the tuning in {} is not used: {}", home.tuning_path, error.what()));
    tuning_.emplace();
    return false;
  }
}

Value OwnFunction::call(Arguments& arguments, const Device& device,
                        const CallOptions& options) const {
  std::unique_lock lock(mutex_);
  if (tuning_request().options) tune(arguments, device);
  std::optional<Program> program;
  if (!precompiled_ || !device.backend() || device.is_several() || observe::is_profiled(device) ||
      has_tuned_form(arguments, device))
    program = modules().get(module_, device);
  lock.unlock();
  return program ? program->call(plain_name(), arguments, device, options)
                 : precompiled_->call(arguments, device, options);
}

Stopwatch::Stopwatch() : start_(working_clock()) {}

double Stopwatch::seconds() const { return working_clock() - start_; }

}  // namespace treadle::harness
