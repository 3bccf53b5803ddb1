// The commands that run nothing: check, emit, explain and devices.
#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/invocation.hpp"
#include "formats/numbers.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"

namespace treadle::cli {
namespace {

using Count = harness::Option::Count;

class Check final : public harness::Command {
 public:
  std::string summary() const override { return "Report the errors in programs"; }

  void declare(harness::Options& options) override {
    options.texts("FILE", "", "Treadle programs", paths_, Count::one_or_more);
  }

  void run() override {
    bool has_failed = false;
    for (const std::string& path : paths_) {
      try {
        Program::load(path);
      } catch (const Error& error) {
        report(error.what());
        has_failed = true;
      }
    }
    if (has_failed) throw AlreadyReported();
  }

 private:
  std::vector<std::string> paths_;
};

EmitTarget target_named(const std::string& name) {
  if (name == "ir") return EmitTarget::ir;
  if (name == "cpu") return EmitTarget::cpu;
  if (name == "cuda") return EmitTarget::cuda;
  if (name == "opencl") return EmitTarget::opencl;
  if (name == "host") return EmitTarget::host;
  throw Error(fmt::format("{} is none of ir, cpu, cuda, opencl or host", formats::quote(name)));
}

/// A command that prints something about one function, every `pub fn`, or with none the tests.
class Show : public harness::Command {
 public:
  void declare(harness::Options& options) override {
    options.text("FILE", "", "A Treadle program", path_, Count::required);
    options.texts("ARGUMENTS", "", "[FUNCTION], and name=value for const and generic parameters",
                  words_);
  }

  void run() override {
    const Invocation invocation(words_);
    const Program program = Program::load(path_);
    const auto show = [&](const Signature& function) {
      harness::print(text(program, function.name, invocation.arguments_to_show(function)));
    };
    if (!words_.empty()) return show(invocation.function_in(program, path_));
    for (const Signature& function : program.functions()) {
      if (&function != &program.functions()[0]) harness::print("\n");
      show(function);
    }
    if (!program.functions().empty()) return;
    if (program.tests().empty()) throw Error(fmt::format("{} has no `pub fn` and no test", path_));
    harness::print(text(program, "", {}));
  }

 private:
  virtual std::string text(const Program& program, const std::string& function,
                           const Arguments& arguments) = 0;

  std::string path_;
  std::vector<std::string> words_;
};

class Emit final : public Show {
 public:
  std::string summary() const override { return "Print the code that is generated for a program"; }

  void declare(harness::Options& options) override {
    Show::declare(options);
    options.add({"--target", "NAME", "ir, cpu, cuda, opencl or host (default: ir)", Count::optional,
                 [this](const std::string& name) { target_ = target_named(name); }});
  }

 private:
  std::string text(const Program& program, const std::string& function,
                   const Arguments& arguments) override {
    return program.emit(function, target_, arguments);
  }

  EmitTarget target_ = EmitTarget::ir;
};

class Explain final : public Show {
 public:
  std::string summary() const override { return "Say how each loop of a program is run"; }

  void declare(harness::Options& options) override {
    Show::declare(options);
    device_options_.declare(options);
    options.add({"--target", "NAME", "cpu, cuda or opencl, in place of a device that is present",
                 Count::optional, [this](const std::string& name) {
                   if (name != "cpu" && name != "cuda" && name != "opencl")
                     throw Error(
                         fmt::format("{} is none of cpu, cuda or opencl", formats::quote(name)));
                   target_ = target_named(name);
                 }});
  }

 private:
  std::string text(const Program& program, const std::string& function,
                   const Arguments& arguments) override {
    if (!target_ && !device_) device_ = device_options_.open();
    return fmt::format(
        "== {}\n{}", function.empty() ? "the tests" : function,
        target_ ? program.explain(function, *target_, arguments, device_options_.uses_vendor())
                : program.explain(function, *device_, arguments));
  }

  harness::DeviceOptions device_options_;
  std::optional<Device> device_;
  std::optional<EmitTarget> target_;
};

class Devices final : public harness::Command {
 public:
  std::string summary() const override { return "List the devices, and say why one is missing"; }

  void declare(harness::Options&) override {}

  void run() override {
    const std::vector<DeviceListing> devices = Device::list();
    std::size_t width = 0;
    for (const DeviceListing& device : devices) width = std::max(width, device.name.size());
    for (const DeviceListing& device : devices) {
      harness::print(fmt::format("{:{}}  {}{}\n", device.name, width,
                                 device.available ? "" : "not available: ", device.description));
    }
  }
};

}  // namespace

std::unique_ptr<harness::Command> make_check() { return std::make_unique<Check>(); }
std::unique_ptr<harness::Command> make_emit() { return std::make_unique<Emit>(); }
std::unique_ptr<harness::Command> make_explain() { return std::make_unique<Explain>(); }
std::unique_ptr<harness::Command> make_devices() { return std::make_unique<Devices>(); }

}  // namespace treadle::cli
