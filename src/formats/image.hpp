// Images as arrays: `[h, w]` when grey, and otherwise `[h, w, channels]`, with the top row first.
#pragma once

#include <string>
#include <string_view>

#include "formats/images/codec.hpp"

namespace treadle::formats {

/// Samples keep their stored values. Channels are added or dropped to suit `type` where that loses
/// nothing, and the Error otherwise names the first pixel that would lose.
Value read_image(const Codec& codec, std::string_view contents, const Type& type,
                 const std::string& origin);
bool image_holds(const Type& type);
/// A sample of a type that the format lacks is rounded, and must then fit.
std::string write_image(const Codec& codec, const Value& value);

}  // namespace treadle::formats
