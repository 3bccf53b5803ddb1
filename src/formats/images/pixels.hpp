// What the codecs share: making `[h, w, channels]` arrays, and changing their channels.
#pragma once

#include <limits>
#include <string>

#include "treadle/value.hpp"

namespace treadle::formats {

inline constexpr const char* cut_short = "the file is cut short";

/// Also the alpha of an opaque pixel.
template <class T>
inline constexpr T white = std::is_floating_point_v<T> ? T{1} : std::numeric_limits<T>::max();

struct Layout {
  explicit Layout(const Value& image);

  std::size_t pixel_count() const { return height * width; }
  std::size_t row_bytes() const { return width * pixel_bytes; }
  /// As "the pixel [y, x]".
  std::string place_of(std::size_t pixel) const;

  std::size_t height;
  std::size_t width;
  std::size_t channels;
  std::size_t pixel_bytes;
};

/// Refuses an image that is empty or over `max_image_bytes`.
void require_image_size(Scalar scalar, std::int64_t height, std::int64_t width,
                        std::int64_t channels);
/// Refuses a header that promises more `bits` than `bytes` can hold, when packing shrinks them at
/// most `ratio` times. It goes before the pixels' memory is taken.
void require_stored(double bits, std::uint64_t bytes, double ratio = 1);

/// The most that zlib shrinks anything.
inline constexpr double deflate_ratio = 1032;

/// Checks the size first, so that a header cannot ask for any amount of memory.
Value blank_image(Scalar scalar, std::int64_t height, std::int64_t width, std::int64_t channels);

/// Converts among grey, grey with alpha, RGB and RGBA, or throws if a pixel would change.
Value with_channels(const Value& image, std::size_t channels);
/// For an image from a palette, which is how many programs save grey.
Value without_unused_colour(const Value& image);

}  // namespace treadle::formats
