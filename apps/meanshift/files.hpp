// Reading pictures, and where the results of each go.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "treadle/value.hpp"

namespace treadle::meanshift {

/// The paths for one picture. `positions` and `labels` are empty when they are not wanted.
struct Job {
  std::string input;
  std::string output;
  std::string positions;
  std::string labels;
};

/// Each path of `wanted` is a file for one input, or a folder. Segments get labels beside their
/// picture unless `wanted` has a place for them. Throws unless every output can be written.
std::vector<Job> plan_jobs(const std::vector<std::string>& inputs, const Job& wanted,
                           bool has_segments);

/// `[h, w, channels]u8`, in the format that the extension of `path` names.
Value parse_picture(std::string_view contents, const std::string& path);
Value read_picture(const std::string& path);

/// Throws now what saving the filtered picture would, if the format lacks its colours or its alpha.
void require_channels_fit(const std::string& output, const Value& picture);

}  // namespace treadle::meanshift
