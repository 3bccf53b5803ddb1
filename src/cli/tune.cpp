// treadle tune FILE [FUNCTION] name=value ...
#include "cli/commands.hpp"
#include "cli/function_call.hpp"
#include "cli/invocation.hpp"
#include "harness/output.hpp"

namespace treadle::cli {
namespace {

class Tune final : public harness::Command {
 public:
  std::string summary() const override { return "Find a function's fastest form, and save it"; }

  void declare(harness::Options& options) override {
    options.text("FILE", "", "A Treadle program", call_.path, harness::Option::Count::required);
    call_.declare_inputs(options);
    tuning_.declare(options, "--seconds");
    options.flag("--all-devices", "Tune on each device that is present, in turn", all_devices_);
    options.flag("--json", "Print the results as JSON, and nothing else on standard output", json_);
  }

  std::string help(const std::string& usage) const override { return call_.help("tune", usage); }

  void run() override {
    const Invocation invocation(call_.words);
    const Program program = Program::load(call_.path);
    const Signature& function = invocation.function_in(program, call_.path);
    invocation.require_all(function);
    const Arguments arguments = invocation.arguments_for(function);
    std::vector<tune::Report> reports;
    for (const Device& device :
         all_devices_ ? call_.device.open_all() : std::vector{call_.device.open()}) {
      reports.push_back(
          tuning_.tune(driver::Home::of_file(call_.path), function, arguments, device));
      if (!json_) harness::print((reports.size() > 1 ? "\n" : "") + tune::text_of(reports.back()));
    }
    if (json_) harness::print(tune::json_of(reports));
  }

 private:
  FunctionCall call_;
  harness::TuningOptions tuning_;
  bool all_devices_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<harness::Command> make_tune() { return std::make_unique<Tune>(); }

}  // namespace treadle::cli
