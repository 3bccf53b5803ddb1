#include "mcml/destinations.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "base/drafts.hpp"
#include "harness/output.hpp"
#include "treadle/error.hpp"

namespace treadle::mcml {

void require_destinations(const std::vector<Run>& runs, const std::string& plot,
                          const std::vector<std::string>& inputs, const std::string& checkpoint) {
  harness::require_outputs({}, inputs);  // those of --report, which no run is to be blamed for
  std::map<std::string, std::string> places;
  const auto claim = [&](const std::string& path, const std::string& place) {
    harness::require_outputs({path}, inputs);
    if (std::filesystem::is_other(path)) return;  // a device or a pipe has nothing to overwrite
    const auto [first, is_new] = places.emplace(identity_of(path), place);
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
