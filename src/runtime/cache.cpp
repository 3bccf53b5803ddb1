#include "runtime/cache.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <mutex>

#include "base/files.hpp"
#include "treadle/error.hpp"

namespace treadle::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_entry_bytes = std::size_t{1} << 30;

std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

std::string trailer(const std::string& key, std::string_view code) {
  return fmt::format("{}\ntreadle cache 1 {}\n", key, digest(code));
}

void warn(const Error& error) {
  static std::once_flag once;
  std::call_once(once, [&] {
    fmt::print(stderr, "warning: compiled code is not being cached: {}\n", error.what());
  });
}

}  // namespace

fs::path cache_folder() {
  const char* chosen = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const bool is_chosen = chosen != nullptr && chosen[0] == '/';
  if (!is_chosen && (home == nullptr || home[0] != '/'))
    throw Error("neither XDG_CACHE_HOME nor HOME names a folder");
  fs::path folder = (is_chosen ? fs::path(chosen) : fs::path(home) / ".cache") / "treadle";
  std::error_code cause;
  fs::create_directories(folder.parent_path(), cause);
  if (cause) throw Error(fmt::format("{}: {}", folder.parent_path().string(), cause.message()));
  struct stat status {};
  if ((mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) ||
      stat(folder.c_str(), &status) != 0) {
    throw Error(fmt::format("{}: {}", folder.string(), std::strerror(errno)));
  }
  if (status.st_uid != geteuid())
    throw Error(fmt::format("{} belongs to another user", folder.string()));
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0)
    throw Error(fmt::format("other users can write to {}", folder.string()));
  return folder;
}

Cached find_cached(const std::string& key, std::string_view extension) {
  Cached entry;
  try {
    entry.path = cache_folder() / (digest(key) + std::string(extension));
    if (access(entry.path.c_str(), R_OK) == 0) entry.code = read_file(entry.path, max_entry_bytes);
  } catch (const Error& error) {
    warn(error);
  }
  if (const std::size_t size = trailer(key, "").size(); entry.code.size() > size) {
    const std::string found = entry.code.substr(entry.code.size() - size);
    entry.code.resize(entry.code.size() - size);
    if (found == trailer(key, entry.code)) return entry;
  }
  return {};
}

Cached keep_cached(const std::string& key, std::string_view extension, std::string code) {
  Cached entry{std::move(code)};
  try {
    entry.path = cache_folder() / (digest(key) + std::string(extension));
    write_file(entry.path, entry.code + trailer(key, entry.code));
  } catch (const Error& error) {
    warn(error);
    entry.path.clear();
  }
  return entry;
}

Cached cached(const std::string& key, std::string_view extension,
              const std::function<std::string()>& make) {
  Cached entry = find_cached(key, extension);
  return entry.code.empty() ? keep_cached(key, extension, make()) : entry;
}

}  // namespace treadle::runtime
