#include "harness/own_function.hpp"

#include <fmt/core.h>

#include "harness/output.hpp"
#include "observe/profiler.hpp"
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

double working_clock() { return runtime::host_clock() - tuning_request().seconds_spent; }

/// The functions of a module share its checked source and its compiled code.
class Modules {
 public:
  Program get(const std::string& name) {
    const std::lock_guard lock(mutex_);
    const auto found = programs_.find(name);
    if (found != programs_.end()) return found->second;
    return programs_.emplace(name, Program::library(name)).first->second;
  }

  void forget(const std::string& name) {
    const std::lock_guard lock(mutex_);
    programs_.erase(name);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Program> programs_;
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

Program OwnFunction::source() const { return modules().get(module_); }

void OwnFunction::tune(const Arguments& arguments, const Device& device) const {
  const runtime::Sizes sizes = sizes_of(arguments);
  for (const runtime::Sizes& done : tuned_now_) {
    if (runtime::classes_apart(done, sizes) == 0) return;
  }
  const double begin = runtime::host_clock();
  const tune::Report report = tuning_request().options->tune(
      driver::Home::of_library(module_), source().function(plain_name()), arguments, device);
  note(tune::text_of(report));
  tuned_now_.push_back(sizes);
  tuning_.reset();
  modules().forget(module_);
  tuning_request().seconds_spent += runtime::host_clock() - begin;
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
    program = source();
  lock.unlock();
  return program ? program->call(plain_name(), arguments, device, options)
                 : precompiled_->call(arguments, device, options);
}

Stopwatch::Stopwatch() : start_(working_clock()) {}

double Stopwatch::seconds() const { return working_clock() - start_; }

}  // namespace treadle::harness
