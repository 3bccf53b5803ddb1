// Ctrl-C ends a kernel that never would.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <thread>

#include "support/devices.hpp"
#include "support/files.hpp"

namespace treadle::testing {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Only a process that hangs takes this long.
constexpr auto patience = 120s;

/// `treadle run` on the example whose walkers never leave when their stride is 0.
class Walk {
 public:
  Walk(const Device& device, const std::string& stride) {
    std::vector<std::string> words{TREADLE_BINARY, "run",         source_path("examples/walk.tdl"),
                                   "rings",        "walkers=100", "stride=" + stride,
                                   "--device",     device.name()};
    std::vector<char*> arguments(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
    // A shell starts a background job, as this test may be, with the signal ignored.
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &interrupt);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    const int error =
        posix_spawn(&process_, arguments[0], &files, &attributes, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category(), words[0]);
  }
  Walk(const Walk&) = delete;
  ~Walk() {
    if (status_) return;
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }

  void interrupt() const { kill(process_, SIGINT); }

  /// None if it is still running after `limit`.
  std::optional<int> status_within(Clock::duration limit) {
    for (const auto end = Clock::now() + limit; !status_ && Clock::now() < end;) {
      std::this_thread::sleep_for(10ms);
      if (int status = 0; waitpid(process_, &status, WNOHANG) == process_) status_ = status;
    }
    return status_;
  }

 private:
  pid_t process_ = 0;
  std::optional<int> status_;
};

TEST_ON_DEVICES(Interrupt, EndsAnEndlessKernel) {
  // A whole run, with its compiling, is longer than the next one takes to reach the kernel.
  const auto start = Clock::now();
  ASSERT_EQ(Walk(device, "0.5").status_within(patience), 0);
  const auto whole_run = Clock::now() - start;

  Walk endless(device, "0");
  ASSERT_EQ(endless.status_within(whole_run + 500ms), std::nullopt);
  endless.interrupt();
  const std::optional<int> status = endless.status_within(patience);
  ASSERT_TRUE(status) << "it goes on after the signal";
  EXPECT_TRUE(WIFSIGNALED(*status) && WTERMSIG(*status) == SIGINT) << *status;
}

}  // namespace
}  // namespace treadle::testing
