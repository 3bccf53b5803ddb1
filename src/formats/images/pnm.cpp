// PGM and PPM, plain or raw, through libnetpbm. Either extension reads any of that family.
#include <netpbm/pam.h>

#include <cstddef>
#include <memory>

#include "formats/images/codec.hpp"
#include "formats/images/memory_file.hpp"
#include "formats/images/pixels.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

/// The library's own macro for this goes through a null pointer.
constexpr unsigned used_bytes = offsetof(pam, tuple_type) + sizeof(pam::tuple_type);

/// Without a handler, the library ends the process.
pam header_for(const MemoryFile& file) {
  pm_setusererrormsgfn([](const char* message) { throw Error(message); });
  pam header{};
  header.size = sizeof header;
  header.len = used_bytes;
  header.file = file.stream();
  return header;
}

using Row = std::unique_ptr<tuple[], void (*)(void*)>;

Row row_for(const pam& header) { return {pnm_allocpamrow(&header), pm_freerow}; }

template <class T>
Value read_samples(const pam& header) {
  Value image = blank_image(scalar_of<T>(), header.height, header.width, header.depth);
  const sample scale = PAM_FORMAT_TYPE(header.format) == PBM_TYPE ? 255 : 1;
  T* target = image.mutable_elements<T>().data();
  const Row row = row_for(header);
  for (int y = 0; y < header.height; ++y) {
    pnm_readpamrow(&header, row.get());
    for (int x = 0; x < header.width; ++x) {
      for (unsigned k = 0; k < header.depth; ++k) *target++ = static_cast<T>(row[x][k] * scale);
    }
  }
  return image;
}

Value decode(std::string_view contents) {
  // The library wants white space after the last number, which an editor may not leave.
  const bool is_plain = contents.starts_with("P2") || contents.starts_with("P3");
  const MemoryFile file(is_plain ? std::string_view(std::string(contents) + '\n') : contents);
  pam header = header_for(file);
  try {
    pnm_readpaminit(file.stream(), &header, used_bytes);
    const bool is_wide = header.maxval > 255;
    require_image_size(is_wide ? Scalar::u16 : Scalar::u8, header.height, header.width,
                       header.depth);
    const double bits = header.format == RPBM_FORMAT ? 1 : 8;
    require_stored(bits * header.height * header.width * header.depth, contents.size());
    return is_wide ? read_samples<std::uint16_t>(header) : read_samples<std::uint8_t>(header);
  } catch (const Error&) {
    if (std::feof(file.stream()) != 0) throw Error(cut_short);
    throw;
  }
}

template <class T>
void write_samples(const Value& image, pam& header) {
  header.maxval = white<T>;
  pnm_writepaminit(&header);
  const T* source = image.elements<T>().data();
  const Row row = row_for(header);
  for (int y = 0; y < header.height; ++y) {
    for (int x = 0; x < header.width; ++x) {
      for (unsigned k = 0; k < header.depth; ++k) row[x][k] = *source++;
    }
    pnm_writepamrow(&header, row.get());
  }
}

template <unsigned channels>
std::string encode(const Value& given) {
  const Value image = with_channels(given, channels);
  const MemoryFile file;
  pam header = header_for(file);
  header.format = channels == 1 ? RPGM_FORMAT : RPPM_FORMAT;
  header.height = static_cast<int>(image.shape()[0]);
  header.width = static_cast<int>(image.shape()[1]);
  header.depth = channels;
  (image.scalar() == Scalar::u16 ? write_samples<std::uint16_t>
                                 : write_samples<std::uint8_t>)(image, header);
  return file.contents();
}

}  // namespace

constinit const Codec pgm_codec{"PGM", Depth::sixteen_bits, decode, encode<1>};
constinit const Codec ppm_codec{"PPM", Depth::sixteen_bits, decode, encode<3>};

}  // namespace treadle::formats
