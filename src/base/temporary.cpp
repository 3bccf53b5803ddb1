#include "base/temporary.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace treadle {
namespace {

constexpr std::array ending_signals{SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};

/// A signal handler cannot take a mutex.
std::atomic_flag is_held;

/// With only such calls as a signal handler may make.
void remove_tree(int parent, const char* name) {
  // A compiler that is still running may add a file meanwhile.
  constexpr int attempts = 4;
  if (unlinkat(parent, name, 0) == 0) return;
  for (int i = 0; i < attempts && unlinkat(parent, name, AT_REMOVEDIR) != 0; ++i) {
    const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return;
    alignas(dirent64) std::array<char, 1024> entries;
    for (ssize_t size = 0; (size = getdents64(folder, entries.data(), entries.size())) > 0;) {
      for (ssize_t at = 0; at < size;) {
        const auto* entry = reinterpret_cast<const dirent64*>(&entries[at]);
        const std::string_view inner = entry->d_name;
        if (inner != "." && inner != "..") remove_tree(folder, entry->d_name);
        at += entry->d_reclen;
      }
    }
    close(folder);
  }
}

void replace_handler(int signal, sighandler_t expected, sighandler_t handler) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  if (action.sa_handler != expected) return;
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

/// Unlike SIG_IGN, a child does not inherit it.
void pass_over(int) {}

}  // namespace

Temporary::Hold::Hold() {
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : ending_signals) sigaddset(&held, signal);
  pthread_sigmask(SIG_BLOCK, &held, &earlier_);
  while (is_held.test_and_set()) poll(nullptr, 0, 1);
}

Temporary::Hold::~Hold() {
  is_held.clear();
  pthread_sigmask(SIG_SETMASK, &earlier_, nullptr);
}

Temporary::~Temporary() {
  if (!exists_) return;
  const Hold hold;
  remove_tree(AT_FDCWD, path_.c_str());
  delist();
}

bool Temporary::create(std::string path, const std::function<bool(char*)>& make) {
  [[maybe_unused]] static const bool is_registered = [] {
    // A child must not remove what is its parent's.
    pthread_atfork(nullptr, nullptr, [] {
      newest_ = nullptr;
      is_held.clear();
    });
    // A JVM answers a signal by calling `exit`, while other threads are still at work.
    return std::atexit([] {
             const Hold hold;
             remove_all();
           }) == 0;
  }();
  path_ = std::move(path);
  const Hold hold;
  enlist();
  if (make(path_.data())) return true;
  delist();
  return false;
}

bool Temporary::keep_as(const std::string& path, const Hold&) {
  if (std::rename(path_.c_str(), path.c_str()) != 0) return false;
  delist();
  return true;
}

void Temporary::remove_all() {
  for (const Temporary* each = newest_; each != nullptr; each = each->older_)
    remove_tree(AT_FDCWD, each->path_.c_str());
}

void Temporary::end_process(int signal) {
  // It is never let go, so no other thread makes another.
  const Hold hold;
  remove_all();
  replace_handler(signal, end_process, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  // No signal ends the first process of a container.
  _exit(128 + signal);
}

void Temporary::enlist() {
  older_ = newest_;
  newest_ = this;
  exists_ = true;
  for (const int signal : ending_signals) replace_handler(signal, SIG_DFL, end_process);
  replace_handler(SIGXFSZ, SIG_DFL, pass_over);
}

void Temporary::delist() {
  exists_ = false;
  Temporary** link = &newest_;
  while (*link != nullptr && *link != this) link = &(*link)->older_;
  if (*link != nullptr) *link = older_;
  if (newest_ != nullptr) return;
  for (const int signal : ending_signals) replace_handler(signal, end_process, SIG_DFL);
  replace_handler(SIGXFSZ, pass_over, SIG_DFL);
}

}  // namespace treadle
