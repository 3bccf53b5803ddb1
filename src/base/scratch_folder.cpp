#include "base/scratch_folder.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "treadle/error.hpp"

namespace treadle {

std::string temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && chosen[0] == '/' ? chosen : "/tmp";
}

ScratchFolder::ScratchFolder(std::string_view purpose)
    : path_(temporary_folder() + "/treadle-XXXXXX") {
  if (mkdtemp(path_.data()) != nullptr) return;
  const char* cause = std::strerror(errno);
  throw Error(fmt::format("cannot make a folder in {} {}: {}", temporary_folder(), purpose, cause));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace treadle
