// Calling a function of an application's module.
#pragma once

#include <mutex>

#include "harness/tuning.hpp"
#include "treadle/exported.hpp"

namespace treadle::harness {

/// A generic one is named as `add<f32>`.
class OwnFunction {
 public:
  /// It is compiled at its first call, and cached.
  OwnFunction(std::string module, std::string name)
      : module_(std::move(module)), name_(std::move(name)) {}
  /// It runs the code that the build exported. The interpreter, the profiler and a tuning that has
  /// changed something need its source instead.
  OwnFunction(const TreadleCode* const* code, std::string module, std::string name)
      : module_(std::move(module)),
        name_(std::move(name)),
        precompiled_(std::in_place, code, name_) {}

  Value call(Arguments& arguments, const Device& device, const CallOptions& options = {}) const;

  /// From now on, the first call of each function in each size class is tuned before it runs.
  static void tune_with(const TuningOptions& options);

 private:
  void tune(const Arguments& arguments, const Device& device) const;
  bool has_tuned_form(const Arguments& arguments, const Device& device) const;
  runtime::Sizes sizes_of(const Arguments& arguments) const;
  std::string plain_name() const { return name_.substr(0, name_.find('<')); }

  std::string module_;
  std::string name_;
  std::optional<exported::Function> precompiled_;
  mutable std::mutex mutex_;
  mutable std::optional<driver::Tuning> tuning_;
  mutable std::vector<runtime::Sizes> tuned_now_;
};

/// Stands still while a function is being tuned, or compiled by this thread. Read it on the thread
/// that made it.
class Stopwatch {
 public:
  Stopwatch();
  double seconds() const;

 private:
  double start_;
};

}  // namespace treadle::harness
