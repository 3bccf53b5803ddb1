#include "editing/positions.hpp"

#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <filesystem>

namespace treadle::editing {
namespace {

constexpr std::string_view file_scheme = "file://";

void step_over(std::string_view rest, Position& position) {
  const auto byte = static_cast<unsigned char>(rest[0]);
  if (byte == '\n' || (byte == '\r' && !rest.starts_with("\r\n"))) {
    position = {position.line + 1, 0};
  } else if ((byte & 0xC0) != 0x80) {
    position.character += byte >= 0xF0 ? 2 : 1;
  }
}

}  // namespace

Position position_at(std::string_view text, std::size_t offset) {
  Position position;
  for (std::size_t i = 0; i < offset; ++i) step_over(text.substr(i), position);
  return position;
}

std::uint32_t offset_at(std::string_view text, Position wanted) {
  std::uint32_t offset = 0;
  for (Position here; offset < text.size(); step_over(text.substr(offset++), here)) {
    const char byte = text[offset];
    const bool is_reached = here.character >= wanted.character && (byte & 0xC0) != 0x80;
    if (here.line == wanted.line && (is_reached || byte == '\n' || byte == '\r')) break;
  }
  return offset;
}

std::string path_of(std::string_view uri) {
  if (!uri.starts_with(file_scheme)) return {};
  std::string path;
  for (std::size_t i = uri.find('/', file_scheme.size()); i < uri.size(); ++i) {
    unsigned char byte = uri[i];
    if (byte == '%' && i + 2 < uri.size()) {
      std::from_chars(&uri[i + 1], uri.data() + i + 3, byte, 16);
      i += 2;
    }
    path += static_cast<char>(byte);
  }
  return path;
}

std::string uri_of(const std::string& path) {
  std::string uri(file_scheme);
  for (const unsigned char byte : std::filesystem::absolute(path).lexically_normal().string()) {
    const bool is_plain =
        std::isalnum(byte) != 0 || std::string_view("/-._~").find(byte) != std::string_view::npos;
    uri += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

}  // namespace treadle::editing
