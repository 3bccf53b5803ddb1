// treadle test FILE...
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/ranks.hpp"
#include "treadle/program.hpp"

namespace treadle::cli {
namespace {

/// Throws on every rank if `work` does on any, and leaves them in step.
void on_all_ranks(const std::function<void()>& work) {
  std::optional<cluster::Failure> own;
  try {
    work();
  } catch (const cluster::Interrupted&) {
    // The rank that failed has the message.
  } catch (const Error& error) {
    own = {.message = error.what()};
  }
  if (const auto failure = cluster::conclude(own)) throw Error(failure->message);
}

class Test final : public harness::Command, public harness::RankAware {
 public:
  std::string summary() const override { return "Run the `test` blocks of programs"; }

  void declare(harness::Options& options) override {
    options.texts("FILE", "", "Treadle programs", paths_, harness::Option::Count::one_or_more);
    device_.declare(options);
  }

  void run() override {
    const Device device = device_.open();
    std::size_t broken_files = 0;
    for (const std::string& path : paths_) {
      try {
        std::optional<Program> program;
        on_all_ranks([&] { program = Program::load(path); });
        if (program) run_tests(*program, path, device);
      } catch (const Error& error) {
        report(error.what());
        ++broken_files;
      }
    }
    harness::print(fmt::format("{} passed, {} failed", passed_, failed_));
    if (broken_files > 0) {
      harness::print(
          fmt::format(", {} file{} not loaded", broken_files, broken_files > 1 ? "s" : ""));
    }
    harness::print("\n");
    if (failed_ + broken_files > 0) throw AlreadyReported();
  }

 private:
  void run_tests(const Program& program, const std::string& path, const Device& device) {
    if (program.tests().empty()) harness::note(fmt::format("{} has no tests", path));
    const CallOptions options{[](const std::string& line) {
      harness::is_first_rank() ? harness::print(line + '\n') : harness::note_from_rank(line);
    }};
    for (std::size_t i = 0; i < program.tests().size(); ++i) {
      const std::string title = fmt::format("{}: {}\n", path, program.tests()[i]);
      try {
        on_all_ranks([&] { program.run_test(i, device, options); });
      } catch (const Error& error) {
        ++failed_;
        harness::print("FAILED  " + title);
        report(error.what());
        continue;
      }
      ++passed_;
      harness::print("ok      " + title);
    }
  }

  std::vector<std::string> paths_;
  harness::DeviceOptions device_;
  std::size_t passed_ = 0;
  std::size_t failed_ = 0;
};

}  // namespace

std::unique_ptr<harness::Command> make_test() { return std::make_unique<Test>(); }

}  // namespace treadle::cli
