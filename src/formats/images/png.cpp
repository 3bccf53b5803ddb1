// PNG through libpng's full interface: its simple one would apply gamma to the samples.
#include <fmt/core.h>
#include <png.h>

#include <array>
#include <cstring>

#include "formats/images/codec.hpp"
#include "formats/images/orientation.hpp"
#include "formats/images/pixels.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

[[noreturn]] void fail(png_structp, png_const_charp message) { throw Error(message); }

/// Its warnings are about chunks that do not bear on the samples, such as colour profiles.
void ignore(png_structp, png_const_charp) {}

struct Reader {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, ignore);
  png_infop info = png_create_info_struct(png);
  ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }
};

struct Writer {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, ignore);
  png_infop info = png_create_info_struct(png);
  ~Writer() { png_destroy_write_struct(&png, &info); }
};

void take(png_structp png, png_bytep target, std::size_t count) {
  std::string_view& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > rest.size()) throw Error(cut_short);
  std::memcpy(target, rest.data(), count);
  rest.remove_prefix(count);
  // The library takes the memory for a chunk before it reads it.
  if ((png_get_io_state(png) & PNG_IO_CHUNK_HDR) != 0 && png_get_uint_32(target) > rest.size())
    throw Error(cut_short);
}

void append(png_structp png, png_bytep source, std::size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(source), count);
}

int orientation_of(const Reader& reader) {
  png_uint_32 size = 0;
  png_bytep exif = nullptr;
  png_get_eXIf_1(reader.png, reader.info, &size, &exif);
  return exif_orientation({reinterpret_cast<char*>(exif), size});
}

Value decode(std::string_view contents) {
  const Reader reader;
  const auto& [png, info] = reader;
  png_set_read_fn(png, &contents, take);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_read_info(png, info);
  const std::int64_t height = png_get_image_height(png, info);
  const std::int64_t width = png_get_image_width(png, info);
  const Scalar scalar = png_get_bit_depth(png, info) == 16 ? Scalar::u16 : Scalar::u8;
  const bool has_palette = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
  // The library is about to allocate rows.
  require_image_size(scalar, height, width, png_get_channels(png, info));
  require_stored(8.0 * height * png_get_rowbytes(png, info), contents.size(), deflate_ratio);
  png_set_expand(png);
  png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);

  Value image = blank_image(scalar, height, width, png_get_channels(png, info));
  const std::size_t row_bytes = Layout(image).row_bytes();
  auto* const rows = static_cast<png_bytep>(image.mutable_bytes());
  for (int pass = 0; pass < passes; ++pass) {
    for (std::int64_t y = 0; y < height; ++y) png_read_row(png, rows + y * row_bytes, nullptr);
  }
  png_read_end(png, info);
  return upright(has_palette ? without_unused_colour(image) : image, orientation_of(reader));
}

std::string encode(const Value& image) {
  constexpr std::array colour_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                    PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  const Layout layout(image);
  if (layout.channels > colour_types.size()) {
    throw Error(fmt::format("the image has {} channels, and PNG takes 1 to 4", layout.channels));
  }
  std::string contents;
  const Writer writer;
  const auto& [png, info] = writer;
  png_set_write_fn(png, &contents, append, [](png_structp) {});
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_IHDR(png, info, layout.width, layout.height, image.scalar() == Scalar::u16 ? 16 : 8,
               colour_types[layout.channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  png_write_info(png, info);
  png_set_swap(png);
  const auto* const rows = static_cast<png_const_bytep>(image.bytes());
  for (std::size_t y = 0; y < layout.height; ++y) png_write_row(png, rows + y * layout.row_bytes());
  png_write_end(png, info);
  return contents;
}

}  // namespace

constinit const Codec png_codec{"PNG", Depth::sixteen_bits, decode, encode};

}  // namespace treadle::formats
