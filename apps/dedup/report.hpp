// What the duplicate chunks add up to, as text, JSON and CSV.
#pragma once

#include "dedup/chunking.hpp"

namespace treadle::dedup {

struct Findings {
  const std::vector<File>& files;
  const Chunks& chunks;
  std::span<const std::int32_t> originals;  ///< for each chunk, the first that has its digest
};

std::string text_of(const Findings& findings);
std::string json_of(const Findings& findings, const Device& device, double seconds);
/// A row for each chunk.
std::string csv_of(const Findings& findings);

}  // namespace treadle::dedup
