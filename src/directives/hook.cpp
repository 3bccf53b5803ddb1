// Preloaded into a compiler by `treadle cc`. When the preprocessor opens a file with directives, it
// gets a rewritten copy under the original's name. So headers work as sources do, and includes,
// __FILE__, dependency files and debug information need no mending.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "directives/rewrite.hpp"

namespace treadle::directives {
namespace {

/// The linker, and whatever else the build starts, must see the files as they are.
bool is_preprocessor() {
  const std::string_view name = program_invocation_short_name;
  return name == "cc1plus" || name == "cc1" || name.starts_with("clang") || name == "c++";
}

[[noreturn]] void fail(const char* path) {
  std::fprintf(stderr, "treadle: error: cannot rewrite %s: %s\n", path, std::strerror(errno));
  _exit(1);
}

/// `#pragma once` knows a file by its date in gcc and by its inode in clang, so there is one copy
/// of each file, with the original's date. Several preprocessors may run at once.
int open_copy(const std::string& folder, const struct stat& original, const std::string& text,
              int flags) {
  const std::string copy =
      folder + '/' + std::to_string(original.st_dev) + '-' + std::to_string(original.st_ino);
  std::string draft = copy + "-XXXXXX";
  std::FILE* file = fdopen(mkstemp(draft.data()), "w");
  const timespec dates[] = {original.st_atim, original.st_mtim};
  if (file == nullptr || std::fwrite(text.data(), 1, text.size(), file) != text.size() ||
      std::fclose(file) != 0 || utimensat(AT_FDCWD, draft.c_str(), dates, 0) != 0 ||
      (link(draft.c_str(), copy.c_str()) != 0 && errno != EEXIST))
    return -1;
  return openat(AT_FDCWD, copy.c_str(), flags);
}

int open_source(const char* path, int flags, va_list rest) {
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const int file = openat(AT_FDCWD, path, flags, creates ? va_arg(rest, mode_t) : 0);
  const char* folder = std::getenv(folder_variable);
  struct stat status {};
  if (file < 0 || (flags & O_ACCMODE) != O_RDONLY || folder == nullptr || !is_preprocessor() ||
      fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
    return file;

  const auto size = static_cast<std::size_t>(status.st_size);
  void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (bytes == MAP_FAILED) return file;  // As in /sys, which holds no sources.
  const std::string_view source(static_cast<const char*>(bytes), size);
  std::error_code ignored;
  const auto text = rewrite(source, std::filesystem::canonical(path, ignored).native());
  munmap(bytes, size);
  if (!text) return file;
  close(file);
  const int copy = open_copy(folder, status, *text, flags);
  if (copy < 0) fail(path);
  return copy;
}

}  // namespace
}  // namespace treadle::directives

// Under names of their own, since the C library's headers declare these.
extern "C" int hooked_open(const char* path, int flags, ...) __asm__("open");
extern "C" int hooked_open64(const char* path, int flags, ...) __asm__("open64")
    __attribute__((alias("open")));

int hooked_open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int file = treadle::directives::open_source(path, flags, rest);
  va_end(rest);
  return file;
}
