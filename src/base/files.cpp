#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/drafts.hpp"
#include "base/open_file.hpp"
#include "treadle/error.hpp"

namespace treadle {
namespace {

[[noreturn]] void fail_to_read(const std::string& path) {
  const char* cause = std::strerror(errno);
  throw Error(fmt::format("cannot read {}: {}", path, cause));
}

}  // namespace

std::string read_file(const std::string& path, std::size_t max_bytes) {
  const OpenFile file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (file.descriptor < 0 || fstat(file.descriptor, &status) != 0) fail_to_read(path);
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
    if (count < 0 && errno != EINTR) fail_to_read(path);
    if (count > 0) contents.append(block.data(), count);
    require_fits(contents.size());
  }
  return contents;
}

void write_file(const std::string& path, std::string_view contents) {
  Drafts drafts;
  drafts.add(path, contents);
  drafts.commit();
}

void require_writable(const std::string& path) { Drafts::try_out(path); }

}  // namespace treadle
