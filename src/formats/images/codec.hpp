// The image libraries, each behind the same two functions.
//
// libpng, libjpeg and libnetpbm want their error handlers not to return. Ours throw, which unwinds
// through the C frames and, unlike `longjmp`, runs our destructors.
#pragma once

#include <string>
#include <string_view>

#include "treadle/value.hpp"

namespace treadle::formats {

/// The largest file, and the largest image once it is decoded.
inline constexpr std::size_t max_image_bytes = std::size_t{1} << 30;

/// The samples that a format stores: `u8`; that or `u16`; or any number.
enum class Depth { eight_bits, sixteen_bits, any };

/// Both functions deal in `[h, w, channels]`, and throw an Error that gives only the cause.
struct Codec {
  std::string_view name;
  Depth depth;
  Value (*decode)(std::string_view contents);
  std::string (*encode)(const Value& image);
};

/// All but PNG are defined only in a build that found their library.
extern const Codec png_codec;
extern const Codec jpeg_codec;
extern const Codec tiff_codec;
extern const Codec bmp_codec;
extern const Codec pgm_codec;
extern const Codec ppm_codec;

}  // namespace treadle::formats
