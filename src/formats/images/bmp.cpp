// BMP through stb_image, of which only that format is compiled.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_NO_FAILURE_STRINGS
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <cstring>
#include <memory>

#include "formats/images/codec.hpp"
#include "formats/images/pixels.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

template <class T>
std::int64_t field_at(std::string_view contents, std::size_t offset) {
  if (offset + sizeof(T) > contents.size()) throw Error(cut_short);
  T field;
  std::memcpy(&field, contents.data() + offset, sizeof field);
  return field;
}

/// The library would read a file that is cut short as black, and names no cause for a refusal.
struct Header {
  explicit Header(std::string_view contents) {
    if (!contents.starts_with("BM")) throw Error("it does not start with `BM`");
    const std::int64_t header_bytes = field_at<std::uint32_t>(contents, 14);
    if (header_bytes < 40 || header_bytes == 64) throw Error("it is an OS/2 bitmap; save it again");
    const std::int64_t compression = field_at<std::uint32_t>(contents, 30);
    if (compression != 0 && compression != 3) {
      throw Error("it is compressed; save it without run-length encoding, or as PNG");
    }
    width = field_at<std::int32_t>(contents, 18);
    height = std::abs(field_at<std::int32_t>(contents, 22));
    bits = field_at<std::uint16_t>(contents, 28);
    require_image_size(Scalar::u8, height, width, bits == 32 ? 4 : 3);
    if (bits == 0) throw Error("its pixels have no bits");
    const std::int64_t last_row =
        field_at<std::uint32_t>(contents, 10) + (height - 1) * ((width * bits + 31) / 32 * 4);
    if (last_row + (width * bits + 7) / 8 > std::ssize(contents)) throw Error(cut_short);
  }

  std::int64_t height;
  std::int64_t width;
  std::int64_t bits;
};

Value decode(std::string_view contents) {
  const Header header(contents);
  int width = 0;
  int height = 0;
  int channels = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> samples(
      stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(contents.data()),
                            static_cast<int>(contents.size()), &width, &height, &channels, 0),
      stbi_image_free);
  if (!samples) throw Error("its header is damaged or of a rare kind; save it as PNG");
  Value image = blank_image(Scalar::u8, height, width, channels);
  std::memcpy(image.mutable_bytes(), samples.get(), image.count());
  return header.bits <= 8 ? without_unused_colour(image) : image;
}

std::string encode(const Value& given) {
  const Value image = with_channels(given, given.shape()[2] % 2 == 0 ? 4 : 3);
  const Layout layout(image);
  require_image_size(Scalar::u8, image.shape()[0], image.shape()[1], image.shape()[2]);
  std::string contents;
  const auto append = [](void* target, void* bytes, int count) {
    static_cast<std::string*>(target)->append(static_cast<char*>(bytes), count);
  };
  stbi_write_bmp_to_func(append, &contents, static_cast<int>(layout.width),
                         static_cast<int>(layout.height), static_cast<int>(layout.channels),
                         image.bytes());
  return contents;
}

}  // namespace

constinit const Codec bmp_codec{"BMP", Depth::eight_bits, decode, encode};

}  // namespace treadle::formats
