#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "treadle/error.hpp"

namespace treadle {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view verb, const std::string& path, int cause = errno) {
  throw Error(fmt::format("cannot {} {}: {}", verb, path, std::strerror(cause)));
}

struct OpenFile {
  explicit OpenFile(int descriptor) : descriptor(descriptor) {}
  OpenFile(const OpenFile&) = delete;
  ~OpenFile() {
    if (descriptor >= 0) close(descriptor);
  }
  int descriptor;
};

/// While one lives, the signals that end a program wait, so that no temporary file is left behind.
class DeferredSignals {
 public:
  DeferredSignals() {
    struct sigaction remember {};
    remember.sa_handler = [](int signal) { pending = signal; };
    remember.sa_flags = SA_RESTART;
    owner_ = !active.exchange(true);
    for (std::size_t i = 0; owner_ && i < signals.size(); ++i) {
      sigaction(signals[i], &remember, &previous_[i]);
    }
  }
  DeferredSignals(const DeferredSignals&) = delete;
  ~DeferredSignals() {
    if (!owner_) return;
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &previous_[i], nullptr);
    const int signal = pending.exchange(0);
    active = false;
    // A file-size limit has already shown as a failed write.
    if (signal != 0 && signal != SIGXFSZ) raise(signal);
  }

 private:
  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP, SIGXFSZ};
  static inline std::atomic<int> pending = 0;
  static inline std::atomic<bool> active = false;
  bool owner_;
  std::array<struct sigaction, signals.size()> previous_{};
};

bool write_all(int descriptor, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(descriptor, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) contents.remove_prefix(written);
  }
  return true;
}

/// Whether `path` is a device or a pipe. Throws if it exists and may not be written.
bool is_stream(const std::string& path, struct stat& status) {
  if (stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT || path.empty()) fail("write", path);
    return false;
  }
  if (S_ISDIR(status.st_mode)) fail("write", path, EISDIR);
  if (access(path.c_str(), W_OK) != 0) fail("write", path);
  return !S_ISREG(status.st_mode);
}

fs::path final_target(fs::path path) {
  std::error_code ignored;
  while (fs::is_symlink(path, ignored)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

int create_beside(const fs::path& target, const std::string& path, std::string& temporary) {
  for (int attempt = 0;; ++attempt) {
    temporary = target.parent_path() / fmt::format(".treadle-{}-{}", getpid(), attempt);
    const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0) return descriptor;
    if (errno != EEXIST) fail("write", path);
  }
}

}  // namespace

std::string read_file(const std::string& path, std::size_t max_bytes) {
  const OpenFile file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (file.descriptor < 0 || fstat(file.descriptor, &status) != 0) fail("read", path);
  const auto require_fits = [&](std::size_t bytes) {
    if (bytes > max_bytes) {
      throw Error(fmt::format("cannot read {}: it is over the limit of {} bytes", path, max_bytes));
    }
  };
  require_fits(status.st_size);
  std::string contents;
  contents.reserve(status.st_size);
  std::array<char, 1 << 16> block;
  while (const ssize_t count = read(file.descriptor, block.data(), block.size())) {
    if (count < 0 && errno != EINTR) fail("read", path);
    if (count > 0) contents.append(block.data(), count);
    require_fits(contents.size());
  }
  return contents;
}

void write_file(const std::string& path, std::string_view contents) {
  struct stat older {};
  if (is_stream(path, older)) {
    const OpenFile file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (file.descriptor < 0 || !write_all(file.descriptor, contents)) fail("write", path);
    return;
  }
  const DeferredSignals deferred;
  const fs::path target = final_target(path);
  std::string temporary;
  const OpenFile file(create_beside(target, path, temporary));
  if (S_ISREG(older.st_mode)) fchmod(file.descriptor, older.st_mode & 0777);
  if (!write_all(file.descriptor, contents) || fdatasync(file.descriptor) != 0 ||
      rename(temporary.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    unlink(temporary.c_str());
    fail("write", path, cause);
  }
}

void require_writable(const std::string& path) {
  struct stat older {};
  if (is_stream(path, older)) return;
  const DeferredSignals deferred;
  std::string temporary;
  const OpenFile file(create_beside(final_target(path), path, temporary));
  unlink(temporary.c_str());
}

}  // namespace treadle
