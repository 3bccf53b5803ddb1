// Cameras store pixels as the sensor lay, with a tag that says how to turn them.
#pragma once

#include <string_view>

#include "treadle/value.hpp"

namespace treadle::formats {

/// The Orientation tag of an Exif block, from its byte-order mark on. Without one it is 1, upright.
int exif_orientation(std::string_view exif);

/// The image as a viewer shows it. Like viewers, it ignores an orientation that is not 1 to 8.
Value upright(const Value& image, int orientation);

}  // namespace treadle::formats
