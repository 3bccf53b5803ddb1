#include "tracing/process.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>

#include "treadle/error.hpp"

namespace treadle::tracing {
namespace {

namespace fs = std::filesystem;

/// Holds back signals while it lives, so that they can be waited for.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
      sigaddset(&held_, number);
    std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, the child's status would be lost.
    sigprocmask(SIG_BLOCK, &held_, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() {
    // A signal that reached the child too must not end this process before it has reported.
    const timespec no_wait{};
    while (sigtimedwait(&held_, nullptr, &no_wait) > 0) continue;
    sigprocmask(SIG_SETMASK, &before_, nullptr);
  }

  const sigset_t& before() const { return before_; }

  int wait_for(pid_t child) const {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
      siginfo_t signal{};
      const int number = sigwaitinfo(&held_, &signal);
      // The terminal's own signals go to the child as well.
      const bool is_sent = signal.si_code != SI_KERNEL && signal.si_pid != child;
      if (number > 0 && number != SIGCHLD && is_sent) kill(child, number);
    }
    return status;
  }

 private:
  sigset_t held_{};
  sigset_t before_{};
};

}  // namespace

std::string companion(const std::string& name) {
  const fs::path path =
      fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/treadle" / name;
  if (!fs::exists(path))
    throw Error(fmt::format("this installation lacks {}: install Treadle again", path.native()));
  if (path.native().find_first_of(":;") != std::string::npos) {
    throw Error(
        fmt::format("{} cannot be put on a search path: install Treadle in a folder "
                    "without `:` or `;` in its name",
                    path.native()));
  }
  return path;
}

void prepend(const char* variable, const std::string& value) {
  const char* old = std::getenv(variable);
  setenv(variable, (old != nullptr && *old != '\0' ? value + ':' + old : value).c_str(), 1);
}

void preload(const std::string& library) {
  // AddressSanitizer refuses to start after any other library unless it is told to.
  prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
  if (library.find(' ') == std::string::npos) return prepend("LD_PRELOAD", library);
  // The loader splits LD_PRELOAD at spaces, but not its search path.
  prepend("LD_LIBRARY_PATH", fs::path(library).parent_path());
  prepend("LD_PRELOAD", fs::path(library).filename());
}

Ending run_to_end(std::vector<std::string> command, bool sends_output_to_errors) {
  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();

  const HeldSignals signals;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &signals.before());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (sends_output_to_errors)
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int fault = posix_spawnp(&child, words[0], &actions, &attributes, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (fault != 0) {
    const bool is_here =
        fault == ENOENT && command[0].find('/') == std::string::npos && access(words[0], X_OK) == 0;
    throw Error(fmt::format("cannot run {}: {}{}", command[0], std::strerror(fault),
                            is_here ? "; did you mean ./" + command[0] + '?' : ""));
  }
  const int status = signals.wait_for(child);
  if (WIFSIGNALED(status)) return {128 + WTERMSIG(status), WTERMSIG(status)};
  return {WEXITSTATUS(status)};
}

}  // namespace treadle::tracing
