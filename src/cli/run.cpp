// treadle run FILE [FUNCTION] name=value ...
#include "cli/commands.hpp"
#include "cli/function_call.hpp"
#include "harness/ranks.hpp"

namespace treadle::cli {
namespace {

class Run final : public harness::Command, public harness::RankAware {
 public:
  std::string summary() const override { return "Compile and run a `pub fn`"; }

  void declare(harness::Options& options) override {
    options.text("FILE", "", "A Treadle program", call_.path, harness::Option::Count::required);
    call_.declare(options);
    options.flag("--json", "Print the whole result as JSON, and nothing else on standard output",
                 json_);
  }

  std::string help(const std::string& usage) const override { return call_.help("run", usage); }

  void run() override {
    call_.run(json_ ? FunctionCall::Shown::json : FunctionCall::Shown::abridged);
  }

 private:
  FunctionCall call_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<harness::Command> make_run() { return std::make_unique<Run>(); }

}  // namespace treadle::cli
