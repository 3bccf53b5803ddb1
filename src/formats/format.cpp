#include "formats/format.hpp"

#include <fmt/core.h>

#include <array>

#include "base/files.hpp"
#include "formats/csv.hpp"
#include "formats/gzip.hpp"
#include "formats/image.hpp"
#include "formats/json.hpp"
#include "formats/matrix_market.hpp"
#include "formats/npy.hpp"
#include "formats/nrrd.hpp"
#include "formats/numbers.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

constexpr std::size_t max_text_bytes = std::size_t{256} << 20;
constexpr std::size_t max_matrix_market_bytes = std::size_t{16} << 30;
constexpr std::size_t max_binary_bytes = std::size_t{64} << 30;

/// Downloads and renamed photos often have the extension of another format.
const Codec& codec_for(std::string_view contents, const Codec& named) {
  if (contents.starts_with("\x89PNG")) return png_codec;
#ifdef TREADLE_HAS_JPEG
  if (contents.starts_with("\xFF\xD8\xFF")) return jpeg_codec;
#endif
  return named;
}

template <const Codec& codec>
constexpr Format image(std::string_view extension, std::string_view alias = {}) {
  const auto read = [](std::string_view contents, const Type& type, const std::string& origin) {
    return read_image(codec_for(contents, codec), contents, type, origin);
  };
  const auto write = [](const Value& value, const Type&) { return write_image(codec, value); };
  return {extension, max_image_bytes, true, read, image_holds, write, alias};
}

[[maybe_unused]] constexpr Format missing(std::string_view package, std::string_view extension,
                                          std::string_view alias = {}) {
  return {.extension = extension, .alias = alias, .missing_package = package};
}

constexpr std::array table{
    Format{".npy", max_binary_bytes, true, read_npy, npy_holds, write_npy},
    Format{".csv", max_text_bytes, false, read_csv, csv_holds, write_csv},
    Format{".json", max_text_bytes, false, read_json, [](const Type&) { return true; }, write_json},
    Format{".mtx", max_matrix_market_bytes, false, read_matrix_market, matrix_market_holds,
           write_matrix_market},
    Format{".nrrd", max_nrrd_bytes, true, read_nrrd, nrrd_holds, write_nrrd, ".nhdr"},
    image<png_codec>(".png"),
#ifdef TREADLE_HAS_JPEG
    image<jpeg_codec>(".jpg", ".jpeg"),
#else
    missing("libjpeg-dev", ".jpg", ".jpeg"),
#endif
#ifdef TREADLE_HAS_TIFF
    image<tiff_codec>(".tif", ".tiff"),
#else
    missing("libtiff-dev", ".tif", ".tiff"),
#endif
#ifdef TREADLE_HAS_BMP
    image<bmp_codec>(".bmp"),
#else
    missing("libstb-dev", ".bmp"),
#endif
#ifdef TREADLE_HAS_PNM
    image<pgm_codec>(".pgm"),
    image<ppm_codec>(".ppm", ".pnm"),
#else
    missing("libnetpbm-dev", ".pgm"),
    missing("libnetpbm-dev", ".ppm", ".pnm"),
#endif
};

}  // namespace

const Format* find_format(std::string_view path) {
  const std::string name = lower_case(without_gz(path));
  for (const Format& format : table) {
    const bool has_alias = !format.alias.empty() && name.ends_with(format.alias);
    if (!name.ends_with(format.extension) && !has_alias) continue;
    if (format.missing_package.empty()) return &format;
    throw Error(fmt::format("{}: this build has no {} images; install {} and configure it again",
                            path, format.extension, format.missing_package));
  }
  return nullptr;
}

Value load(const std::string& path, const Type& type) {
  const Format* format = find_format(path);
  if (format == nullptr || !format->holds(type)) {
    throw Error(fmt::format("{}: the name must end in {}", path, extensions_for(type)));
  }
  return format->read(read_unpacked(path, format->max_bytes), type, path);
}

std::string encode(const Format& format, const std::string& path, const Value& value,
                   const Type& type) {
  std::string contents;
  try {
    contents = format.write(value, type);
  } catch (const Error& cause) {
    throw Error(fmt::format("cannot write {}: {}", path, cause.what()));
  }
  if (without_gz(path) != path) contents = gzip(contents);
  return contents;
}

void save(const Format& format, const std::string& path, const Value& value, const Type& type) {
  write_file(path, encode(format, path, value, type));
}

std::string extensions_for(const Type& type) {
  std::string list;
  for (const Format& format : table) {
    if (!format.missing_package.empty() || !format.holds(type)) continue;
    list.append(list.empty() ? "" : ", ").append(format.extension);
  }
  const std::size_t last = list.rfind(',');
  return last == std::string::npos ? list : list.replace(last, 1, " or");
}

}  // namespace treadle::formats
