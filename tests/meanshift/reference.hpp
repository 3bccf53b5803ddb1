// Pictures for the tests, and OpenCV's CUDA rules written the long way, a sample at a time.
#pragma once

#include <cstdint>
#include <vector>

#include "meanshift/filtering.hpp"

namespace treadle::meanshift {

using Bytes = std::vector<std::uint8_t>;
using Numbers = std::vector<std::int32_t>;

template <class T>
std::vector<T> listed(const Value& array) {
  return {array.elements<T>().begin(), array.elements<T>().end()};
}

/// Noisy slopes and patches, so that pixels wander and windows hold several colours.
Value patchwork(int height, int width, int channels);

struct Expected {
  Bytes picture;
  Numbers positions;
  Numbers labels;  ///< only for `segment`
};

Expected reference(const Value& picture, const Settings& settings);

}  // namespace treadle::meanshift
