// What `treadle conflict` prints and writes.
#pragma once

#include "conflict/detection.hpp"

namespace treadle::conflict {

/// A table of the first `most`.
std::string text_of(const Traffic& traffic, const std::vector<Conflict>& conflicts,
                    std::size_t most);
std::string csv_of(const Traffic& traffic, const std::vector<Conflict>& conflicts);
std::string json_of(const Traffic& traffic, const std::vector<Conflict>& conflicts,
                    const std::string& device, double seconds);
/// A PNG of the tracks and the conflicts, from above.
std::string plot_of(const Traffic& traffic, const std::vector<Conflict>& conflicts);

}  // namespace treadle::conflict
