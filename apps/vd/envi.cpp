#include "vd/envi.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>

#include "base/files.hpp"
#include "formats/numbers.hpp"
#include "formats/text.hpp"
#include "treadle/error.hpp"

namespace treadle::vd {
namespace {

namespace fs = std::filesystem;
using formats::lower_case;
using formats::quote;
using formats::without_blanks;

constexpr std::size_t max_header_bytes = 16 << 20;
constexpr std::uint64_t max_cube_bytes = std::uint64_t{64} << 30;

/// The fields `name = value`. A value in braces may run over several lines.
class Header {
 public:
  explicit Header(std::string path) : path_(std::move(path)) {
    const std::string contents = read_file(path_, max_header_bytes);
    std::string_view rest = formats::without_byte_order_mark(contents);
    if (!without_blanks(rest).starts_with("ENVI"))
      throw Error(fmt::format("{}: an ENVI header is plain text that begins with `ENVI`", path_));
    std::size_t number = 0;
    const auto next_line = [&] {
      ++number;
      return without_blanks(formats::take_line(rest));
    };
    while (!rest.empty()) {
      const std::string_view line = next_line();
      const std::size_t equals = line.find('=');
      if (line.starts_with(';') || equals == std::string_view::npos) continue;
      const std::string name = lower_case(without_blanks(line.substr(0, equals)));
      Field field{std::string(without_blanks(line.substr(equals + 1))), number};
      if (field.text.starts_with('{')) {
        for (std::string_view last = line; last.find('}') == std::string_view::npos;) {
          if (rest.empty()) throw fault(name, field, "has a `{` that is never closed");
          last = next_line();
          if (!last.starts_with(';')) field.text.append(" ").append(last);
        }
        field.text =
            without_blanks(std::string_view(field.text).substr(1, field.text.rfind('}') - 1));
      }
      fields_.emplace(name, std::move(field));
    }
  }

  bool has(const std::string& name) const { return fields_.contains(name); }

  const std::string& text(const std::string& name) const {
    const auto [first, end] = fields_.equal_range(name);
    if (first == end) throw Error(fmt::format("{}: the header has no `{}`", path_, name));
    for (auto other = first; other != end; ++other) {
      if (other->second.text == first->second.text) continue;
      throw fault(name, other->second, fmt::format("differs from line {}", first->second.line));
    }
    return first->second.text;
  }

  /// `word` is the field's text, or a part of it.
  double real(const std::string& name, std::string_view word) const {
    const std::optional<Bits> bits = formats::try_number(word, Scalar::f64);
    if (!bits) throw fault(name, fmt::format("has {} in place of a number", quote(word)));
    return std::bit_cast<double>(*bits);
  }

  std::uint64_t whole(const std::string& name, std::uint64_t least, std::uint64_t most) const {
    const std::optional<Bits> value = formats::try_number(text(name), Scalar::u64);
    if (value && *value >= least && *value <= most) return *value;
    throw fault(name, fmt::format("is {}, and must be a whole number from {} to {}",
                                  quote(text(name)), least, most));
  }

  Error fault(const std::string& name, std::string_view cause) const {
    return fault(name, fields_.lower_bound(name)->second, cause);
  }

 private:
  struct Field {
    std::string text;
    std::size_t line;
  };

  Error fault(const std::string& name, const Field& field, std::string_view cause) const {
    return Error(fmt::format("{}:{}: {} {}", path_, field.line, quote(name), cause));
  }

  std::string path_;
  std::multimap<std::string, Field> fields_;
};

/// The one file beside `path` whose name, in any case, is among `names`.
std::optional<std::string> companion(const fs::path& path, const std::vector<std::string>& names) {
  std::vector<std::string> found;
  std::error_code unreadable;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", unreadable)) {
    const fs::path name = entry.path().filename();
    if (std::ranges::count(names, lower_case(name.string())) > 0 &&
        entry.is_regular_file(unreadable))
      found.push_back(path.parent_path() / name);
  }
  std::ranges::sort(found);
  if (found.size() > 1) {
    throw Error(fmt::format("{} could belong with {}; give the file of samples, with one header",
                            path.string(), fmt::join(found, " or ")));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

/// The header and the samples.
std::vector<std::string> pair_of(const fs::path& path) {
  const std::string stem = lower_case(path.stem().string());
  if (std::error_code cause; !fs::is_regular_file(path, cause)) {
    throw Error(fmt::format("cannot read {}: {}", path.string(),
                            cause ? cause.message() : "it is not a file"));
  }
  if (lower_case(path.extension().string()) == ".hdr") {
    std::vector<std::string> names;
    for (const char* end : {"", ".img", ".dat", ".raw", ".bin", ".bsq", ".bil", ".bip"})
      names.push_back(stem + end);
    if (const auto samples = companion(path, names)) return {path, *samples};
    throw Error(
        fmt::format("{}: there is no file of samples beside it, such as {}.img; give that "
                    "file if it has another extension",
                    path.string(), path.stem().string()));
  }
  for (const std::string& name : {lower_case(path.filename().string()), stem}) {
    if (const auto header = companion(path, {name + ".hdr"})) return {*header, path};
  }
  throw Error(
      fmt::format("{}: there is no header {}.hdr beside it", path.string(), path.stem().string()));
}

struct Layout {
  explicit Layout(const Header& header)
      : samples(header.whole("samples", 1, INT32_MAX)),
        lines(header.whole("lines", 1, INT32_MAX)),
        bands(header.whole("bands", 1, 1 << 20)),
        offset(header.has("header offset") ? header.whole("header offset", 0, max_cube_bytes) : 0),
        interleave(lower_case(header.text("interleave"))) {
    using enum Scalar;
    const std::map<std::uint64_t, Scalar> types{{1, u8},   {2, i16},  {3, i32},  {4, f32}, {5, f64},
                                                {12, u16}, {13, u32}, {14, i64}, {15, u64}};
    const auto found = types.find(header.whole("data type", 1, 15));
    if (found == types.end())
      throw header.fault("data type", "must be one of real numbers: 1 to 5, or 12 to 15");
    type = found->second;
    if (interleave != "bsq" && interleave != "bil" && interleave != "bip")
      throw header.fault("interleave",
                         fmt::format("is {}, not bsq, bil or bip", quote(interleave)));
    is_swapped = type != u8 && (header.whole("byte order", 0, 1) == 1) !=
                                   (std::endian::native == std::endian::big);
    if (header.has("file compression") && header.whole("file compression", 0, 1) == 1)
      throw header.fault("file compression", "is not read; unpack the samples and remove the line");
  }

  std::size_t samples;
  std::size_t lines;
  std::size_t bands;
  std::size_t offset;
  std::string interleave;
  Scalar type = Scalar::u8;
  bool is_swapped = false;
};

/// A little padding may follow. A column, a line or a band too many means that the header is wrong.
void require_size(const Layout& layout, const std::vector<std::string>& paths) {
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const double cube =
      real(layout.samples * size_of(layout.type)) * real(layout.lines) * real(layout.bands);
  const double thinnest = cube / real(std::max({layout.samples, layout.lines, layout.bands}));
  const double promised = real(layout.offset) + cube;
  const double held = real(fs::file_size(paths[1]));
  if (held < promised || held >= promised + thinnest) {
    throw Error(fmt::format(
        "{} has {:.0f} bytes, but {} promises {:.0f}: {} samples, {} lines and {} bands of {}",
        paths[1], held, paths[0], promised, layout.samples, layout.lines, layout.bands,
        name_of(layout.type)));
  }
  if (promised > real(max_cube_bytes))
    throw Error(fmt::format("{} is over the limit of {} GiB", paths[1], max_cube_bytes >> 30));
}

/// From `[bands, pixels]` to `[pixels, bands]`, a cache line of each band at a time.
template <std::size_t size>
void interleave_bands(char* to, const char* from, std::size_t pixels, std::size_t bands) {
  constexpr std::size_t run = 64 / size;
  for (std::size_t first = 0; first < pixels; first += run) {
    for (std::size_t band = 0; band < bands; ++band) {
      for (std::size_t pixel = first; pixel < std::min(first + run, pixels); ++pixel)
        std::memcpy(to + (pixel * bands + band) * size, from + (band * pixels + pixel) * size,
                    size);
    }
  }
}

template <std::size_t size>
void read_samples(const Layout& layout, const std::string& path, char* cube) {
  std::ifstream file(path, std::ios::binary);
  const auto read = [&](char* to, std::size_t first, std::size_t count) {
    file.seekg(static_cast<std::streamoff>(layout.offset + first * size));
    if (!file.read(to, static_cast<std::streamsize>(count * size)))
      throw Error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
    for (std::size_t i = 0; layout.is_swapped && i < count; ++i)
      std::reverse(to + i * size, to + (i + 1) * size);
  };
  const std::size_t pixels = layout.samples * layout.lines;
  if (layout.interleave == "bip") return read(cube, 0, pixels * layout.bands);
  const bool is_bil = layout.interleave == "bil";
  const std::size_t step = is_bil ? layout.samples : std::min<std::size_t>(pixels, 8192);
  std::vector<char> piece(step * layout.bands * size);
  for (std::size_t first = 0; first < pixels; first += step) {
    const std::size_t count = std::min(step, pixels - first);
    if (is_bil) read(piece.data(), first * layout.bands, count * layout.bands);
    for (std::size_t band = 0; !is_bil && band < layout.bands; ++band)
      read(&piece[band * count * size], band * pixels + first, count);
    interleave_bands<size>(cube + first * layout.bands * size, piece.data(), count, layout.bands);
  }
}

std::vector<bool> good_bands(const Header& header, std::size_t bands) {
  std::vector<bool> is_good(header.has("bbl") ? 0 : bands, true);
  if (!header.has("bbl")) return is_good;
  std::string_view list = header.text("bbl");
  for (std::string_view word; !(word = formats::take_word(list, ", \t")).empty();)
    is_good.push_back(header.real("bbl", word) != 0);
  if (is_good.size() != bands)
    throw header.fault("bbl", fmt::format("has {} entries for {} bands", is_good.size(), bands));
  return is_good;
}

}  // namespace

Cube read_envi(const std::string& path) {
  Cube cube{.paths = pair_of(path)};
  const Header header(cube.paths[0]);
  const Layout layout(header);
  require_size(layout, cube.paths);
  cube.is_good = good_bands(header, layout.bands);
  if (const std::string name = "data ignore value"; header.has(name))
    cube.no_data = header.real(name, header.text(name));
  cube.samples =
      Value::zeros(layout.type, {static_cast<std::int64_t>(layout.samples * layout.lines),
                                 static_cast<std::int64_t>(layout.bands)});
  constexpr std::array readers{read_samples<1>, read_samples<2>, read_samples<4>, read_samples<8>};
  readers[std::countr_zero(size_of(layout.type))](layout, cube.paths[1],
                                                  static_cast<char*>(cube.samples.mutable_bytes()));
  return cube;
}

}  // namespace treadle::vd
