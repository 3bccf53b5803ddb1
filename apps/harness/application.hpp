// The options that every computing command, and every application, has in common.
#pragma once

#include "harness/command.hpp"
#include "harness/own_function.hpp"
#include "harness/profiling.hpp"
#include "treadle/program.hpp"

namespace treadle::harness {

/// `--device`, `--threads` and `--no-vendor`.
class DeviceOptions {
 public:
  void declare(Options& options);
  /// For `auto`, says on standard error which device it chose.
  Device open() const;
  /// Each device but the interpreter, and of the CPU's instruction sets the best.
  std::vector<Device> open_all() const;
  bool was_chosen() const { return name_ != "auto" || threads_ || no_vendor_; }
  bool uses_vendor() const;

 private:
  std::string name_ = "auto";
  std::optional<std::uint64_t> threads_;
  bool no_vendor_ = false;
};

/// A command with the DeviceOptions, `--json`, `--demo`, `--profile` and `--tune`.
class Application : public Command {
 public:
  void declare(Options& options) final;
  void conclude() final;

 protected:
  virtual void declare_own(Options& options) = 0;

  /// A profile starts here, and so does tuning.
  Device open_device();
  /// Whether standard output is to hold one JSON value and nothing else.
  bool wants_json() const { return json_; }
  /// Whether to run the bundled sample.
  bool wants_demo() const { return demo_; }
  /// Whether each call of an OwnFunction with new sizes is tuned first.
  bool wants_tuning() const { return tune_ || tuning_.ablates() || tuning_.has_budget(); }

 private:
  DeviceOptions device_;
  bool json_ = false;
  bool demo_ = false;
  bool profile_ = false;
  Profiling profiling_;
  bool tune_ = false;
  TuningOptions tuning_;
};

}  // namespace treadle::harness
