// The options that every computing command, and every application, has in common.
#pragma once

#include <mutex>

#include "harness/command.hpp"
#include "harness/profiling.hpp"
#include "treadle/exported.hpp"
#include "treadle/program.hpp"

namespace treadle::harness {

/// `--device`, `--threads` and `--no-vendor`.
class DeviceOptions {
 public:
  void declare(Options& options);
  /// For `auto`, says on standard error which device it chose.
  Device open() const;
  bool was_chosen() const { return name_ != "auto" || threads_ || no_vendor_; }
  bool uses_vendor() const;

 private:
  std::string name_ = "auto";
  std::optional<std::uint64_t> threads_;
  bool no_vendor_ = false;
};

/// A command with the DeviceOptions, `--json`, `--demo` and `--profile`.
class Application : public Command {
 public:
  void declare(Options& options) final;
  void conclude() final;

 protected:
  virtual void declare_own(Options& options) = 0;

  /// A profile starts here.
  Device open_device();
  /// Whether standard output is to hold one JSON value and nothing else.
  bool wants_json() const { return json_; }
  /// Whether to run the bundled sample.
  bool wants_demo() const { return demo_; }

 private:
  DeviceOptions device_;
  bool json_ = false;
  bool demo_ = false;
  bool profile_ = false;
  Profiling profiling_;
};

/// A function of an application's module. It runs the code that the build exported, except on the
/// interpreter and under the profiler, which need its source. A generic one is named as `add<f32>`.
class OwnFunction {
 public:
  OwnFunction(const TreadleCode* const* code, std::string module, std::string name)
      : module_(std::move(module)), name_(std::move(name)), precompiled_(code, name_) {}

  Value call(Arguments& arguments, const Device& device, const CallOptions& options = {}) const;

 private:
  std::string module_;
  std::string name_;
  exported::Function precompiled_;
  mutable std::once_flag is_read_;
  mutable std::optional<Program> source_;
};

}  // namespace treadle::harness
