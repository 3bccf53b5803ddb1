#include "base/drafts.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "base/open_file.hpp"
#include "treadle/error.hpp"

namespace treadle {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const std::string& path, int cause = errno) {
  throw Error(fmt::format("cannot write {}: {}", path, std::strerror(cause)));
}

bool write_all(int descriptor, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(descriptor, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) contents.remove_prefix(written);
  }
  return true;
}

/// Zeros if there is no such file. Throws if there is one that may not be written.
struct stat writable_status(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT || path.empty()) fail_to_write(path);
    return {};
  }
  if (S_ISDIR(status.st_mode)) fail_to_write(path, EISDIR);
  if (access(path.c_str(), W_OK) != 0) fail_to_write(path);
  return status;
}

bool is_stream(const struct stat& status) {
  return status.st_mode != 0 && !S_ISREG(status.st_mode);
}

/// To replace the file of `-o /dev/stdout >> log` would lose what it holds.
bool is_standard_output(const struct stat& status) {
  struct stat output {};
  return S_ISREG(status.st_mode) && fstat(STDOUT_FILENO, &output) == 0 &&
         output.st_dev == status.st_dev && output.st_ino == status.st_ino;
}

fs::path final_target(fs::path path) {
  std::error_code ignored;
  while (fs::is_symlink(path, ignored)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

}  // namespace

int Drafts::Draft::open_for(const std::string& wanted) {
  static std::atomic<unsigned> count = 0;
  path = wanted;
  target = final_target(path);
  int descriptor = -1;
  const auto make = [&](const char* name) {
    descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return descriptor >= 0;
  };
  const fs::path folder = fs::path(target).parent_path();
  while (!file.create(folder / fmt::format(".treadle-{}-{}", getpid(), count++), make)) {
    if (errno != EEXIST) fail_to_write(path);
  }
  return descriptor;
}

void Drafts::add(const std::string& path, std::string_view contents) {
  const struct stat older = writable_status(path);
  if (is_stream(older) || is_standard_output(older)) {
    const OpenFile file(is_stream(older) ? open(path.c_str(), O_WRONLY | O_CLOEXEC)
                                         : dup(STDOUT_FILENO));
    if (file.descriptor < 0 || !write_all(file.descriptor, contents)) fail_to_write(path);
    return;
  }
  std::list<Draft> added(1);
  const OpenFile file(added.front().open_for(path));
  if (S_ISREG(older.st_mode)) fchmod(file.descriptor, older.st_mode & 0777);
  if (!write_all(file.descriptor, contents) || fdatasync(file.descriptor) != 0) fail_to_write(path);
  drafts_.splice(drafts_.end(), added);
}

void Drafts::commit() {
  auto draft = drafts_.begin();
  {
    const Temporary::Hold hold;
    while (draft != drafts_.end() && draft->file.keep_as(draft->target, hold)) ++draft;
  }
  if (draft != drafts_.end()) fail_to_write(draft->path);
  drafts_.clear();
}

void Drafts::try_out(const std::string& path) {
  const struct stat older = writable_status(path);
  if (is_stream(older) || is_standard_output(older)) return;
  Draft draft;
  close(draft.open_for(path));
}

std::string identity_of(const std::string& path) {
  return fs::weakly_canonical(final_target(fs::absolute(path)));
}

}  // namespace treadle
