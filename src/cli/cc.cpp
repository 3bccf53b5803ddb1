// treadle cc COMPILER ARGUMENTS...
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/files.hpp"
#include "base/scratch_folder.hpp"
#include "cli/commands.hpp"
#include "directives/rewrite.hpp"
#include "harness/output.hpp"
#include "harness/ranks.hpp"
#include "tracing/process.hpp"

namespace treadle::cli {
namespace {

namespace fs = std::filesystem;

bool is_source_with_directives(const std::string& word) {
  constexpr std::string_view endings[] = {".cu", ".cpp", ".cc", ".cxx", ".c++", ".C"};
  std::error_code ignored;
  return std::ranges::count(endings, fs::path(word).extension().native()) > 0 &&
         fs::is_regular_file(word, ignored) &&
         directives::rewrite(read_file(word, std::size_t{1} << 31), word);
}

class Cc final : public harness::Command, public harness::RankAware {
 public:
  std::string summary() const override { return "Compile C++ or CUDA with its regions active"; }
  void declare(harness::Options&) override {}

  std::string help(const std::string&) const override {
    return summary() + R"(
Usage: treadle cc COMPILER ARGUMENTS...

Runs the compiler so that `#pragma treadle region("name")` marks the statement after it, for
`treadle profile -- PROGRAM`. No source is changed.

  treadle cc nvcc -O2 main.cu -o main
  treadle cc make
  cmake -B build "-DCMAKE_CXX_COMPILER_LAUNCHER=treadle;cc" "-DCMAKE_CUDA_COMPILER_LAUNCHER=treadle;cc"
)";
  }

  std::size_t keep_foreign_words(std::span<char*> words) override {
    if (!words.empty() && words[0] == std::string_view("--")) words = words.subspan(1);
    if (!words.empty() && words[0][0] == '-') return 1;
    command_.assign(words.begin(), words.end());
    return 0;
  }

  harness::Ranks ranks() const override { return harness::Ranks::apart; }

  void run() override {
    if (command_.empty())
      throw harness::UsageError("a compiler is needed, as in `treadle cc g++ main.cpp`");
    const ScratchFolder copies("for the rewritten sources");
    setenv(directives::folder_variable, copies.path().c_str(), 1);
    tracing::prepend("CPLUS_INCLUDE_PATH", tracing::companion("include"));
    tracing::preload(tracing::companion("libtreadle_hook.so"));
    const int status = tracing::run_to_end(command_).status;
    if (status != 0) throw AlreadyReported{status};
    if (fs::is_empty(copies.path())) warn_of_missed_directives();
  }

 private:
  void warn_of_missed_directives() const {
    const auto source = std::ranges::find_if(command_, is_source_with_directives);
    if (source == command_.end()) return;
    harness::note(fmt::format(
        "treadle: warning: no preprocessor was seen to read {}. Unless the result came from "
        "ccache, "
        "its directives are not active: use a dynamically linked g++ or clang++, or TREADLE_REGION",
        *source));
  }

  std::vector<std::string> command_;
};

}  // namespace

std::unique_ptr<harness::Command> make_cc() { return std::make_unique<Cc>(); }

}  // namespace treadle::cli
