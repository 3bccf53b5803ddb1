// Every reader of a user's file, with small files that it accepts.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace treadle::formats {

struct FuzzedReader {
  std::string file_name;
  std::vector<std::string> samples;
  std::function<void(const std::string& path)> read;
};

/// Writes into `folder` the files that the samples refer to.
std::vector<FuzzedReader> fuzzed_readers(const std::string& folder);

}  // namespace treadle::formats
