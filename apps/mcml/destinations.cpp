#include "mcml/destinations.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "harness/output.hpp"
#include "treadle/error.hpp"

namespace treadle::mcml {
namespace {

namespace fs = std::filesystem;

/// One name for all the spellings of a file, which need not exist yet.
fs::path identity(const std::string& name) {
  fs::path path = fs::absolute(name);
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return fs::weakly_canonical(path);
}

}  // namespace

void require_destinations(const std::vector<Run>& runs, const std::string& plot,
                          const std::vector<std::string>& inputs, const std::string& checkpoint) {
  std::map<fs::path, std::string> places;
  const auto claim = [&](const std::string& path, const std::string& place) {
    harness::require_outputs({path}, inputs);
    if (fs::is_other(path)) return;  // a device or a pipe has nothing to overwrite
    const auto [first, is_new] = places.emplace(identity(path), place);
    if (!is_new) {
      throw Error(
          fmt::format("cannot write {}: it is already the output of {}", path, first->second));
    }
  };
  for (const Run& run : runs) {
    try {
      claim(run.output, run.place);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: error: {}", run.place, error.what()));
    }
  }
  if (!plot.empty()) claim(plot, "--plot");
  if (!checkpoint.empty()) claim(checkpoint, "--checkpoint");
}

}  // namespace treadle::mcml
