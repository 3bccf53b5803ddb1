// Where the pictures of a command come from and go.
#pragma once

#include <string>

#include "formats/format.hpp"

namespace treadle::harness {

/// `[h, w, channels]`, with the samples that the file has.
Type any_picture();

/// By the extension of `path`. An Error unless that is a format of images or typed arrays.
const formats::Format& picture_format(const std::string& path);

/// `[h, w, channels]` of `type`, also from a matrix in a `.npy`.
Value load_picture(const std::string& path, Type type = any_picture());

/// `place` itself, or if that is a folder, `name` in it. Several `files` need a folder.
std::string path_in(const std::string& place, const std::string& name, std::size_t files);

}  // namespace treadle::harness
