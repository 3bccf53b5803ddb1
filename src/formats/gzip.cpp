#include "formats/gzip.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>
#include <memory>

#include "base/files.hpp"
#include "formats/numbers.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

constexpr int gzip_window = 16 + MAX_WBITS;

using Closer = std::unique_ptr<z_stream, int (*)(z_stream*)>;

/// One call of `step`, which takes from the front of `input` and adds to `output`.
template <typename Step>
int pump(z_stream& stream, std::string_view& input, std::string& output, Step step) {
  std::array<char, 1 << 16> block;
  const auto offered =
      static_cast<uInt>(std::min<std::size_t>(input.size(), std::numeric_limits<uInt>::max()));
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
  stream.avail_in = offered;
  stream.next_out = reinterpret_cast<Bytef*>(block.data());
  stream.avail_out = block.size();
  const int status = step(offered == input.size());
  input.remove_prefix(offered - stream.avail_in);
  output.append(block.data(), block.size() - stream.avail_out);
  return status;
}

/// The limit for contents whose length shows only at their end. They are copied as they grow, so
/// with more the system would end the process before the limit gave its message.
std::size_t growth_limit(std::size_t max_bytes) {
  return std::min<std::size_t>(max_bytes, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 3);
}

}  // namespace

std::string read_unpacked(const std::string& path, std::size_t max_bytes) try {
  std::error_code unknown;
  const bool is_stream = std::filesystem::is_other(path, unknown);
  std::string contents = read_file(path, is_stream ? growth_limit(max_bytes) : max_bytes);
  if (!contents.starts_with("\x1F\x8B")) return contents;
  return gunzip(contents, max_bytes, path);
} catch (const std::bad_alloc&) {
  throw Error(fmt::format("cannot read {}: there is not enough memory to hold it", path));
}

std::string gunzip(std::string_view packed, std::size_t max_bytes, const std::string& origin) {
  z_stream stream{};
  if (inflateInit2(&stream, gzip_window) != Z_OK) throw std::bad_alloc();
  const Closer closer(&stream, inflateEnd);
  max_bytes = growth_limit(max_bytes);
  std::string contents;
  while (true) {
    const int status =
        pump(stream, packed, contents, [&](bool) { return inflate(&stream, Z_NO_FLUSH); });
    if (contents.size() > max_bytes) {
      throw Error(fmt::format("{}: unpacked, it is over the limit of {} bytes", origin, max_bytes));
    }
    if (status == Z_STREAM_END) {
      // Archivers pad with zeros.
      if (packed.find_first_not_of('\0') == std::string_view::npos) return contents;
      inflateReset(&stream);
    } else if (status == Z_BUF_ERROR) {
      throw Error(fmt::format("{}: the gzip data is cut short", origin));
    } else if (status != Z_OK) {
      throw Error(fmt::format("{}: the gzip data is damaged: {}", origin,
                              stream.msg != nullptr ? stream.msg : zError(status)));
    }
  }
}

std::string gzip(std::string_view contents) {
  constexpr int memory_level = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window, memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const Closer closer(&stream, deflateEnd);
  const auto step = [&](bool is_last) { return deflate(&stream, is_last ? Z_FINISH : Z_NO_FLUSH); };
  std::string packed;
  while (pump(stream, contents, packed, step) != Z_STREAM_END) {
  }
  return packed;
}

std::string_view without_gz(std::string_view path) {
  constexpr std::string_view ending = ".gz";
  if (lower_case(path).ends_with(ending)) path.remove_suffix(ending.size());
  return path;
}

}  // namespace treadle::formats
