// Places as the language server protocol writes them.
#pragma once

#include <string>
#include <string_view>

#include "base/source.hpp"

namespace treadle::editing {

/// Both count from 0, and `character` counts UTF-16 code units.
struct Position {
  std::uint32_t line = 0;
  std::uint32_t character = 0;
};

Position position_at(std::string_view text, std::size_t offset);
/// A position past the end of its line, or of the text, stands for that end.
std::uint32_t offset_at(std::string_view text, Position position);

/// Empty for a URI that names no file.
std::string path_of(std::string_view uri);
std::string uri_of(const std::string& path);

}  // namespace treadle::editing
