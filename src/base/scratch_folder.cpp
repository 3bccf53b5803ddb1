#include "base/scratch_folder.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "treadle/error.hpp"

namespace treadle {

std::string temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && chosen[0] == '/' ? chosen : "/tmp";
}

ScratchFolder::ScratchFolder(std::string_view purpose) {
  const auto make = [](char* pattern) { return mkdtemp(pattern) != nullptr; };
  if (folder_.create(temporary_folder() + "/treadle-XXXXXX", make)) return;
  const char* cause = std::strerror(errno);
  throw Error(fmt::format("cannot make a folder in {} {}: {}", temporary_folder(), purpose, cause));
}

}  // namespace treadle
