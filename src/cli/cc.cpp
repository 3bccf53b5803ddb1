// treadle cc COMPILER ARGUMENTS...
#include "cli/commands.hpp"

namespace treadle::cli {
namespace {

class Cc final : public harness::Command {
 public:
  std::string summary() const override { return "Compile C++ or CUDA with its regions active"; }
  void declare(harness::Options&) override {}
  void run() override {}
};

}  // namespace

std::unique_ptr<harness::Command> make_cc() { return std::make_unique<Cc>(); }

}  // namespace treadle::cli
