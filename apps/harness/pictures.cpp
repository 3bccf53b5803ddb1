#include "harness/pictures.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "formats/gzip.hpp"
#include "formats/npy.hpp"
#include "treadle/error.hpp"

namespace treadle::harness {

Type any_picture() {
  return {.kind = Type::Kind::parameter, .shape = {any_size, any_size, any_size}, .name = "T"};
}

const formats::Format& picture_format(const std::string& path) {
  const formats::Format* format = formats::find_format(path);
  if (format == nullptr || !format->is_typed) {
    throw Error(
        fmt::format("{}: the name must end in that of an image format, such as .png, .jpg "
                    "or .tif, or in .npy",
                    path));
  }
  return *format;
}

Value load_picture(const std::string& path, Type type) {
  const formats::Format& format = picture_format(path);
  const std::string contents = formats::read_unpacked(path, format.max_bytes);
  if (format.extension != ".npy" || formats::npy_type(contents, path).shape.size() != 2) {
    return format.read(contents, type, path);
  }
  type.shape.pop_back();
  const Value grey = format.read(contents, type, path);
  if (grey.is_complex()) throw Error(fmt::format("{}: a picture cannot be complex", path));
  return {grey.scalar(), {grey.shape()[0], grey.shape()[1], 1}, grey.buffer()};
}

std::string path_in(const std::string& place, const std::string& name, std::size_t files) {
  std::error_code absent;
  if (std::filesystem::is_directory(place, absent)) return std::filesystem::path(place) / name;
  if (place.ends_with('/') || (files > 1 && !place.empty())) {
    throw Error(fmt::format("cannot write {} into {}: there is no such folder",
                            files > 1 ? fmt::format("{} files", files) : name, place));
  }
  return place;
}

}  // namespace treadle::harness
