// TIFF through libtiff, strip by strip or tile by tile: its RGBA interface would keep only 8 bits.
#include <fmt/core.h>
#include <tiffio.h>

#include <array>
#include <cmath>
#include <cstdarg>
#include <cstring>

#include "formats/images/codec.hpp"
#include "formats/images/memory_file.hpp"
#include "formats/images/orientation.hpp"
#include "formats/images/pixels.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

using std::uint16_t;
using std::uint32_t;

thread_local std::string first_error;

void record_error(const char*, const char* format, va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  if (first_error.empty()) first_error = text.data();
}

void require(bool has_worked) {
  if (has_worked) return;
  throw Error(first_error.empty() ? "its pixels are damaged" : first_error);
}

class Tiff {
 public:
  Tiff(const MemoryFile& file, const char* mode) {
    TIFFSetErrorHandler(record_error);
    // Its warnings are about tags that it does not know, which most instruments write.
    TIFFSetWarningHandler(nullptr);
    first_error.clear();
    // Unlike TIFFClose, TIFFCleanup leaves the descriptor to `file`.
    handle_.reset(TIFFFdOpen(file.descriptor(), "the file", mode));
    require(handle_ != nullptr);
  }

  TIFF* handle() const { return handle_.get(); }

  template <class T = uint16_t>
  T field(uint32_t tag, T otherwise = 0) const {
    TIFFGetFieldDefaulted(handle(), tag, &otherwise);
    return otherwise;
  }
  void set(uint32_t tag, std::size_t value) const {
    require(TIFFSetField(handle(), tag, static_cast<uint32_t>(value)) == 1);
  }

 private:
  std::unique_ptr<TIFF, void (*)(TIFF*)> handle_{nullptr, TIFFCleanup};
};

uint16_t sample_format_of(Scalar scalar) {
  return is_float(scalar)    ? SAMPLEFORMAT_IEEEFP
         : is_signed(scalar) ? SAMPLEFORMAT_INT
                             : SAMPLEFORMAT_UINT;
}

Scalar scalar_in(const Tiff& tiff) {
  const uint16_t bits = tiff.field(TIFFTAG_BITSPERSAMPLE);
  const uint16_t stated = tiff.field(TIFFTAG_SAMPLEFORMAT);
  const uint16_t format = stated == SAMPLEFORMAT_VOID ? SAMPLEFORMAT_UINT : stated;
  if (format == SAMPLEFORMAT_UINT && bits <= 16) return bits <= 8 ? Scalar::u8 : Scalar::u16;
  for (const Scalar scalar : {Scalar::i8, Scalar::i16, Scalar::i32, Scalar::i64, Scalar::u32,
                              Scalar::u64, Scalar::f32, Scalar::f64}) {
    if (sample_format_of(scalar) == format && 8 * size_of(scalar) == bits) return scalar;
  }
  throw Error(fmt::format("its samples are {} of {} bits; save them as 32-bit floats",
                          format == SAMPLEFORMAT_IEEEFP  ? "floats"
                          : format > SAMPLEFORMAT_IEEEFP ? "complex numbers"
                                                         : "integers",
                          bits));
}

/// Thumbnails, overviews and masks are no pages.
void select_only_page(const Tiff& tiff) {
  std::vector<tdir_t> pages;
  do {
    const uint32_t kind = tiff.field<uint32_t>(TIFFTAG_SUBFILETYPE);
    if ((kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0) continue;
    pages.push_back(TIFFCurrentDirectory(tiff.handle()));
  } while (TIFFReadDirectory(tiff.handle()) == 1);
  if (pages.size() > 1) {
    throw Error(fmt::format("it has {} pages; save one to a file, or all as .npy", pages.size()));
  }
  require(TIFFSetDirectory(tiff.handle(), pages.empty() ? 0 : pages[0]) == 1);
  first_error.clear();
}

uint16_t colours_in(const Tiff& tiff) {
  const auto colours = tiff.field<uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  if (colours <= PHOTOMETRIC_PALETTE) return colours;
  if (colours == PHOTOMETRIC_YCBCR && tiff.field(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG) {
    tiff.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    return PHOTOMETRIC_RGB;
  }
  throw Error(fmt::format("its colours are {}; save it as RGB",
                          colours == PHOTOMETRIC_SEPARATED ? "CMYK"
                          : colours == PHOTOMETRIC_YCBCR   ? "YCbCr"
                          : colours == PHOTOMETRIC_CIELAB  ? "Lab"
                                                           : "neither grey nor RGB"));
}

/// Infinite for the schemes that can give any amount from a few bytes.
double ratio_of(uint16_t compression) {
  switch (compression) {
    case COMPRESSION_NONE: return 1;
    case COMPRESSION_PACKBITS: return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE: return deflate_ratio;
    case COMPRESSION_LZW:
    case COMPRESSION_JPEG: return 4096;
    default: return HUGE_VAL;
  }
}

/// Refuses a file whose strips or tiles lie past its end, or are too short for its pixels.
void require_blocks(const Tiff& tiff, std::uint64_t file_bytes) {
  TIFF* const handle = tiff.handle();
  const bool is_tiled = TIFFIsTiled(handle) != 0;
  const uint32_t count = is_tiled ? TIFFNumberOfTiles(handle) : TIFFNumberOfStrips(handle);
  std::uint64_t stored = 0;
  for (uint32_t i = 0; i < count; ++i) {
    const std::uint64_t bytes = TIFFGetStrileByteCount(handle, i);
    require(bytes > 0);
    if (bytes > file_bytes || TIFFGetStrileOffset(handle, i) > file_bytes - bytes)
      throw Error(cut_short);
    stored += bytes;
  }
  const double bits = is_tiled ? 8.0 * count * TIFFTileSize64(handle)
                               : 1.0 * tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH) *
                                     tiff.field<uint32_t>(TIFFTAG_IMAGEWIDTH) *
                                     tiff.field(TIFFTAG_SAMPLESPERPIXEL) *
                                     tiff.field(TIFFTAG_BITSPERSAMPLE);
  require_stored(bits, stored, ratio_of(tiff.field(TIFFTAG_COMPRESSION)));
}

/// Samples that do not fill their type are packed, with the highest bit first.
template <class T>
T sample_at(const std::uint8_t* row, std::size_t index, std::size_t bits) {
  if (bits == 8 * sizeof(T)) {
    T sample;
    std::memcpy(&sample, row + index * sizeof(T), sizeof(T));
    return sample;
  }
  unsigned sample = 0;
  for (std::size_t bit = index * bits; bit < (index + 1) * bits; ++bit) {
    sample = sample << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
  }
  return static_cast<T>(sample);
}

/// A strip or a tile, of one channel or of all.
struct Block {
  Block(const Tiff& tiff, const Layout& layout)
      : is_tile(TIFFIsTiled(tiff.handle()) != 0),
        height(tiff.field<uint32_t>(is_tile ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP)),
        width(is_tile ? tiff.field<uint32_t>(TIFFTAG_TILEWIDTH) : layout.width),
        channels(tiff.field(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? 1 : layout.channels),
        bits(tiff.field(TIFFTAG_BITSPERSAMPLE)),
        row_bytes((width * channels * bits + 7) / 8) {
    if (!is_tile) height = std::min(height, layout.height);
    if (height == 0 || row_bytes == 0 || height > max_image_bytes / row_bytes) {
      throw Error(fmt::format("its blocks cannot have {} rows of {} pixels", height, width));
    }
    bytes.resize(height * row_bytes);
  }

  void read(TIFF* handle, uint32_t top, uint32_t left, uint16_t plane, std::size_t rows) {
    const uint32_t number = is_tile ? TIFFComputeTile(handle, left, top, 0, plane)
                                    : TIFFComputeStrip(handle, top, plane);

    const tmsize_t count = (is_tile ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
        handle, number, bytes.data(), std::ssize(bytes));
    require(count >= static_cast<tmsize_t>(rows * row_bytes) && first_error.empty());
  }

  bool is_tile;
  std::size_t height;
  std::size_t width;
  std::size_t channels;
  std::size_t bits;
  std::size_t row_bytes;
  std::vector<std::uint8_t> bytes;
};

template <class T>
void read_samples(const Tiff& tiff, Value& image) {
  const Layout layout(image);
  T* const samples = image.mutable_elements<T>().data();
  Block block(tiff, layout);
  const auto copy_block = [&](std::size_t plane, std::size_t top, std::size_t left) {
    const std::size_t rows = std::min(block.height, layout.height - top);
    const std::size_t count = std::min(block.width, layout.width - left) * block.channels;
    const std::size_t step = layout.channels / block.channels;
    block.read(tiff.handle(), top, left, plane, rows);
    for (std::size_t y = 0; y < rows; ++y) {
      T* const target = samples + ((top + y) * layout.width + left) * layout.channels + plane;
      for (std::size_t i = 0; i < count; ++i) {
        target[i * step] = sample_at<T>(&block.bytes[y * block.row_bytes], i, block.bits);
      }
    }
  };
  for (std::size_t plane = 0; plane < layout.channels; plane += block.channels) {
    for (std::size_t top = 0; top < layout.height; top += block.height) {
      for (std::size_t left = 0; left < layout.width; left += block.width) {
        copy_block(plane, top, left);
      }
    }
  }
}

/// Makes 0 black, and spreads fewer than 8 bits over 0 to 255, as PNG's are.
template <class T>
void set_levels(Value& image, unsigned bits, bool is_inverted) {
  const std::size_t channels = Layout(image).channels;
  const std::span<T> samples = image.mutable_elements<T>();
  const unsigned top = (1U << bits) - 1;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const unsigned level = is_inverted && i % channels == 0 ? top - samples[i] : samples[i];
    samples[i] = static_cast<T>(bits < 8 ? level * 255 / top : level);
  }
}

/// Photoshop and macOS multiply the colours by the alpha. No other format here does.
bool is_premultiplied(const Tiff& tiff) {
  uint16_t count = 0;
  uint16_t* kinds = nullptr;
  TIFFGetField(tiff.handle(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  return count == 1 && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
}

template <class T>
void divide_by_alpha(Value& image) {
  const std::size_t channels = Layout(image).channels;
  const std::span<T> samples = image.mutable_elements<T>();
  for (std::size_t i = 0; i < samples.size(); i += channels) {
    const double opacity = 1.0 * samples[i + channels - 1] / white<T>;
    for (std::size_t k = i; opacity > 0 && opacity < 1 && k < i + channels - 1; ++k) {
      const double level = samples[k] / opacity;
      samples[k] = std::is_floating_point_v<T> ? static_cast<T>(level)
                   : level >= white<T>         ? white<T>
                                               : static_cast<T>(std::round(level));
    }
  }
}

Value from_palette(const Tiff& tiff, const Value& indices) {
  const Layout layout(indices);
  std::array<uint16_t*, 3> map{};
  if (indices.scalar() != Scalar::u8 || layout.channels > 2 ||
      TIFFGetField(tiff.handle(), TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]) != 1) {
    throw Error("its palette is missing or has over 256 colours; save it as RGB");
  }
  Value image =
      blank_image(Scalar::u8, indices.shape()[0], indices.shape()[1], indices.shape()[2] + 2);
  std::uint8_t* target = image.mutable_elements<std::uint8_t>().data();
  const std::span<const std::uint8_t> source = indices.elements<std::uint8_t>();
  for (std::size_t i = 0; i < source.size(); i += layout.channels) {
    for (const uint16_t* channel : map) *target++ = channel[source[i]] >> 8;
    if (layout.channels == 2) *target++ = source[i + 1];
  }
  return without_unused_colour(image);
}

Value decode(std::string_view contents) {
  const MemoryFile file(contents);
  const Tiff tiff(file, "r");
  select_only_page(tiff);
  const uint16_t colours = colours_in(tiff);
  const Scalar scalar = scalar_in(tiff);
  const auto height = tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH);
  const auto width = tiff.field<uint32_t>(TIFFTAG_IMAGEWIDTH);
  const uint16_t channels = tiff.field(TIFFTAG_SAMPLESPERPIXEL);
  require_image_size(scalar, height, width, channels);
  require_blocks(tiff, contents.size());
  Value image = blank_image(scalar, height, width, channels);
  visit_scalar(scalar, [&]<class T>(T) { read_samples<T>(tiff, image); });
  const unsigned bits = tiff.field(TIFFTAG_BITSPERSAMPLE);
  const bool is_inverted = colours == PHOTOMETRIC_MINISWHITE;
  if (colours == PHOTOMETRIC_PALETTE) {
    image = from_palette(tiff, image);
  } else if (scalar == Scalar::u8 && (bits < 8 || is_inverted)) {
    set_levels<std::uint8_t>(image, bits, is_inverted);
  } else if (scalar == Scalar::u16 && is_inverted) {
    set_levels<uint16_t>(image, bits, is_inverted);
  }
  if (is_premultiplied(tiff)) visit_scalar(scalar, [&]<class T>(T) { divide_by_alpha<T>(image); });
  return upright(image, tiff.field(TIFFTAG_ORIENTATION));
}

/// Uncompressed, which every program reads.
std::string encode(const Value& image) {
  const Layout layout(image);
  if (layout.channels > UINT16_MAX) {
    throw Error(fmt::format("the image has {} channels, and TIFF takes 65535", layout.channels));
  }
  const bool is_rgb = layout.channels == 3 || layout.channels == 4;
  const MemoryFile file;
  const Tiff tiff(file, "w");
  tiff.set(TIFFTAG_IMAGELENGTH, layout.height);
  tiff.set(TIFFTAG_IMAGEWIDTH, layout.width);
  tiff.set(TIFFTAG_SAMPLESPERPIXEL, layout.channels);
  tiff.set(TIFFTAG_BITSPERSAMPLE, 8 * size_of(image.scalar()));
  tiff.set(TIFFTAG_SAMPLEFORMAT, sample_format_of(image.scalar()));
  tiff.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  tiff.set(TIFFTAG_PHOTOMETRIC, is_rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  tiff.set(TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff.handle(), 0));
  const std::vector<uint16_t> extras(
      layout.channels - (is_rgb ? 3 : 1),
      layout.channels <= 4 ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
  if (!extras.empty()) {
    const int count = static_cast<int>(extras.size());
    require(TIFFSetField(tiff.handle(), TIFFTAG_EXTRASAMPLES, count, extras.data()) == 1);
  }
  char* const rows = static_cast<char*>(const_cast<void*>(image.bytes()));
  for (uint32_t y = 0; y < layout.height; ++y) {
    require(TIFFWriteScanline(tiff.handle(), rows + y * layout.row_bytes(), y, 0) == 1);
  }
  require(TIFFFlush(tiff.handle()) == 1);
  return file.contents();
}

}  // namespace

constinit const Codec tiff_codec{"TIFF", Depth::any, decode, encode};

}  // namespace treadle::formats
