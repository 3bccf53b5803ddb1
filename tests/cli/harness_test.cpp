#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "cli/shell.hpp"
#include "harness/output.hpp"
#include "harness/progress.hpp"
#include "treadle/error.hpp"

namespace treadle::cli {
namespace {

using Harness = Shell;

/// Runs `action` with `file` as standard error.
void with_standard_error(const std::string& file, const std::function<void()>& action) {
  const int saved = dup(STDERR_FILENO);
  const int other = open(file.c_str(), O_WRONLY | O_NOCTTY);
  dup2(other, STDERR_FILENO);
  close(other);
  action();
  dup2(saved, STDERR_FILENO);
  close(saved);
}

TEST_F(Harness, TheBarIsDrawnOnlyOnATerminalAndThenErased) {
  bool has_callback = true;
  with_standard_error("/dev/null", [&] { has_callback = !!harness::ProgressBar("x").callback(); });
  EXPECT_FALSE(has_callback);

  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  ASSERT_EQ(unlockpt(terminal), 0);
  with_standard_error(ptsname(terminal),
                      [] { harness::ProgressBar("photons", 200).callback()(100, 100); });
  std::string shown;
  std::array<char, 256> block{};
  for (ssize_t count = 0; (count = ::read(terminal, block.data(), block.size())) > 0;) {
    shown.append(block.data(), count);
  }
  close(terminal);
  EXPECT_TRUE(shown.starts_with("\rphotons [###############               ]  50%")) << shown;
  EXPECT_TRUE(shown.ends_with("\r\033[K"));
}

TEST_F(Harness, AnOutputMayNotReplaceAnInput) {
  write("input", "kept");
  std::filesystem::create_symlink("input", path("link"));
  EXPECT_THROW(harness::require_outputs({path("link")}, {path("input")}), Error);
  EXPECT_EQ(read("input"), "kept");
  harness::require_outputs({path("new"), "/dev/null", "/dev/null"}, {path("input")});
  EXPECT_FALSE(std::filesystem::exists(path("new")));
}

}  // namespace
}  // namespace treadle::cli
