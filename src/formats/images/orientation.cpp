#include "formats/images/orientation.hpp"

#include <cstring>

#include "formats/images/pixels.hpp"

namespace treadle::formats {

int exif_orientation(std::string_view exif) {
  constexpr std::size_t entry_bytes = 12;
  constexpr std::size_t orientation_tag = 0x0112;
  const bool is_big_endian = exif.starts_with("MM");
  const auto number = [&](std::size_t at, std::size_t bytes) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < bytes && at + bytes <= exif.size(); ++i) {
      value =
          value << 8 | static_cast<std::uint8_t>(exif[at + (is_big_endian ? i : bytes - 1 - i)]);
    }
    return value;
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0, count = number(directory, 2); i < count; ++i) {
    const std::size_t entry = directory + 2 + i * entry_bytes;
    if (number(entry, 2) == orientation_tag) return static_cast<int>(number(entry + 8, 2));
  }
  return 1;
}

Value upright(const Value& image, int orientation) {
  if (orientation < 2 || orientation > 8) return image;
  const bool is_transposed = orientation >= 5;
  const bool mirrors_columns = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool mirrors_rows =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Shape shape = image.shape();
  if (is_transposed) std::swap(shape[0], shape[1]);
  Value turned = Value::zeros(image.scalar(), shape);
  const Layout stored(image);
  const char* source = static_cast<const char*>(image.bytes());
  char* const target = static_cast<char*>(turned.mutable_bytes());
  for (std::size_t y = 0; y < stored.height; ++y) {
    for (std::size_t x = 0; x < stored.width; ++x, source += stored.pixel_bytes) {
      const std::size_t row = mirrors_rows ? stored.height - 1 - y : y;
      const std::size_t column = mirrors_columns ? stored.width - 1 - x : x;
      const std::size_t pixel =
          is_transposed ? column * stored.height + row : row * stored.width + column;
      std::memcpy(target + pixel * stored.pixel_bytes, source, stored.pixel_bytes);
    }
  }
  return turned;
}

}  // namespace treadle::formats
