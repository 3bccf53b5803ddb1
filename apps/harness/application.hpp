// The options that every computing command, and every application, has in common.
#pragma once

#include "harness/command.hpp"
#include "treadle/device.hpp"

namespace treadle::harness {

/// `--device` and `--threads`.
class DeviceOptions {
 public:
  void declare(Options& options);
  /// For `auto`, says on standard error which device it chose.
  Device open() const;

 private:
  std::string name_ = "auto";
  std::optional<std::uint64_t> threads_;
};

/// A command with `--device`, `--threads`, `--json` and `--demo`.
class Application : public Command {
 public:
  void declare(Options& options) final;

 protected:
  virtual void declare_own(Options& options) = 0;

  Device open_device() const { return device_.open(); }
  /// Whether standard output is to hold one JSON value and nothing else.
  bool wants_json() const { return json_; }
  /// Whether to run the bundled sample.
  bool wants_demo() const { return demo_; }

 private:
  DeviceOptions device_;
  bool json_ = false;
  bool demo_ = false;
};

}  // namespace treadle::harness
