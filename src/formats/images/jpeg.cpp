// JPEG through libjpeg.
#include <array>
#include <cstdio>

// Each of these two needs what stands before it.
#include <jpeglib.h>

#include <jerror.h>

#include "formats/images/codec.hpp"
#include "formats/images/memory_file.hpp"
#include "formats/images/orientation.hpp"
#include "formats/images/pixels.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

constexpr int quality = 95;
constexpr int exif_marker = JPEG_APP0 + 1;

[[noreturn]] void fail(j_common_ptr state) {
  if (state->err->msg_code == JWRN_JPEG_EOF) throw Error(cut_short);
  std::array<char, JMSG_LENGTH_MAX> text{};
  state->err->format_message(state, text.data());
  throw Error(text.data());
}

/// After most warnings the library makes pixels up. Cameras cause these three in sound files.
void warn(j_common_ptr state, int level) {
  const int code = state->err->msg_code;
  const bool is_harmless =
      code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL;
  if (level < 0 && !is_harmless) fail(state);
}

template <class State>
struct Session {
  Session() {
    state.err = jpeg_std_error(&errors);
    errors.error_exit = fail;
    errors.emit_message = warn;
  }
  Session(const Session&) = delete;
  ~Session() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&state)); }

  State state{};
  jpeg_error_mgr errors{};
};

int orientation_of(const jpeg_decompress_struct& state) {
  constexpr std::string_view label{"Exif\0\0", 6};
  for (jpeg_saved_marker_ptr marker = state.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view text(reinterpret_cast<char*>(marker->data), marker->data_length);
    if (text.starts_with(label)) return exif_orientation(text.substr(label.size()));
  }
  return 1;
}

/// Huffman's coding spends a bit or more on each block. Arithmetic coding has no such bound.
double fewest_bits(const jpeg_decompress_struct& state) {
  double blocks = 0;
  for (const jpeg_component_info& channel : std::span(state.comp_info, state.num_components))
    blocks += 1.0 * channel.width_in_blocks * channel.height_in_blocks;
  return state.arith_code != 0 ? 0 : blocks;
}

Value decode(std::string_view contents) {
  Session<jpeg_decompress_struct> session;
  jpeg_decompress_struct& state = session.state;
  jpeg_create_decompress(&state);
  jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(contents.data()), contents.size());
  jpeg_save_markers(&state, exif_marker, 0xFFFF);
  jpeg_read_header(&state, TRUE);
  if (state.out_color_space == JCS_CMYK) throw Error("its colours are CMYK; save it as RGB");
  const int orientation = orientation_of(state);
  require_image_size(Scalar::u8, state.image_height, state.image_width, state.num_components);
  require_stored(fewest_bits(state), contents.size());
  Value image =
      blank_image(Scalar::u8, state.image_height, state.image_width, state.num_components);
  const std::size_t row_bytes = Layout(image).row_bytes();
  auto* const rows = static_cast<JSAMPLE*>(image.mutable_bytes());
  jpeg_start_decompress(&state);
  while (state.output_scanline < state.output_height) {
    JSAMPROW row = rows + state.output_scanline * row_bytes;
    jpeg_read_scanlines(&state, &row, 1);
  }
  return upright(image, orientation);
}

std::string encode(const Value& given) {
  const Value image = with_channels(given, given.shape()[2] <= 2 ? 1 : 3);
  const Layout layout(image);
  const MemoryFile file;
  Session<jpeg_compress_struct> session;
  jpeg_compress_struct& state = session.state;
  jpeg_create_compress(&state);
  jpeg_stdio_dest(&state, file.stream());
  state.image_height = layout.height;
  state.image_width = layout.width;
  state.input_components = static_cast<int>(layout.channels);
  state.in_color_space = layout.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&state);
  jpeg_set_quality(&state, quality, TRUE);
  // Colour keeps its full resolution.
  state.comp_info[0].h_samp_factor = state.comp_info[0].v_samp_factor = 1;
  jpeg_start_compress(&state, TRUE);
  auto* const rows = static_cast<JSAMPLE*>(const_cast<void*>(image.bytes()));
  while (state.next_scanline < state.image_height) {
    JSAMPROW row = rows + state.next_scanline * layout.row_bytes();
    jpeg_write_scanlines(&state, &row, 1);
  }
  jpeg_finish_compress(&state);
  return file.contents();
}

}  // namespace

constinit const Codec jpeg_codec{"JPEG", Depth::eight_bits, decode, encode};

}  // namespace treadle::formats
