#include "formats/nrrd.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <map>
#include <span>

#include "base/files.hpp"
#include "formats/convert.hpp"
#include "formats/gzip.hpp"
#include "formats/numbers.hpp"
#include "formats/text.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

/// The spellings of each type, of which the first is written.
constexpr std::array<std::pair<Scalar, std::string_view>, 10> type_names{{
    {Scalar::i8, "int8,int8_t,signed char"},
    {Scalar::u8, "uint8,uint8_t,uchar,unsigned char"},
    {Scalar::i16, "int16,int16_t,short,short int,signed short,signed short int"},
    {Scalar::u16, "uint16,uint16_t,ushort,unsigned short,unsigned short int"},
    {Scalar::i32, "int32,int32_t,int,signed int"},
    {Scalar::u32, "uint32,uint32_t,uint,unsigned int"},
    {Scalar::i64,
     "int64,int64_t,longlong,long long,long long int,signed long long,signed long long int"},
    {Scalar::u64, "uint64,uint64_t,ulonglong,unsigned long long,unsigned long long int"},
    {Scalar::f32, "float"},
    {Scalar::f64, "double"},
}};

/// Unlike `take_line`, it does not end at a CR, since a first sample may be the byte of an LF.
std::string_view take_header_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return without_blanks(line);
}

template <class T>
std::vector<T> numbers_in(std::string_view text, std::string_view separators = white_space) {
  std::vector<T> numbers;
  for (std::string_view word; !(word = take_word(text, separators)).empty();) {
    numbers.push_back(std::bit_cast<T>(parse_number(word, scalar_of<T>())));
  }
  return numbers;
}

/// Reads `(1,0,0) none (0, 2, 0)`.
std::vector<std::vector<double>> vectors_in(std::string_view text) {
  std::vector<std::vector<double>> vectors;
  while (!(text = without_blanks(text)).empty()) {
    const std::size_t end = text.find(')');
    if (text.starts_with('(') && end != std::string_view::npos) {
      vectors.push_back(numbers_in<double>(text.substr(1, end - 1), ", \t"));
      // pynrrd has written `none` as a vector of NaN.
      if (std::ranges::all_of(vectors.back(), [](double x) { return std::isnan(x); })) {
        vectors.back().clear();
      }
      text.remove_prefix(end + 1);
    } else if (const std::string_view word = take_word(text); lower_case(word) == "none") {
      vectors.emplace_back();
    } else {
      throw Error(fmt::format("{} is neither a vector such as `(1,0,0)` nor `none`", quote(word)));
    }
  }
  return vectors;
}

class NrrdHeader {
 public:
  /// Leaves what follows the header in `contents`.
  explicit NrrdHeader(std::string_view& contents) {
    contents = without_byte_order_mark(contents);
    const std::string_view version = take_header_line(contents);
    if (!version.starts_with("NRRD")) throw Error("this is not a NRRD file, which starts `NRRD`");
    if (version.find('\r') != std::string_view::npos)
      throw Error("its lines end in CR alone; save it with LF or CR LF");
    if (version != "NRRD00.01" &&
        (version.size() != 8 || version < "NRRD0001" || version > "NRRD0005")) {
      throw Error(fmt::format("the version is {}, and only 1 to 5 can be read", quote(version)));
    }
    std::string_view line;
    for (int number = 2; !(line = take_header_line(contents)).empty(); ++number) {
      const std::size_t colon = line.find(':');
      if (line.starts_with('#') || line.find(":=") < line.find(": ")) continue;
      if (colon == std::string_view::npos) {
        throw Error(
            fmt::format("line {}: {} is no `field: value`, and no empty line ends the header",
                        number, quote(line)));
      }
      const Field field{number, without_blanks(line.substr(colon + 1))};
      const auto [first, is_new] = fields_.emplace(key_of(line.substr(0, colon)), field);
      if (!is_new) {
        throw Error(fmt::format("line {}: {} was already given on line {}", number,
                                quote(line.substr(0, colon)), first->second.line));
      }
      if (first->first == "datafile" && field.text.starts_with("LIST")) break;
    }
  }

  bool has(std::string_view name) const { return fields_.contains(key_of(name)); }

  /// An Error from `parse` gets the field's place.
  template <class Parse>
  auto get(std::string_view name, const Parse& parse) const {
    const auto found = fields_.find(key_of(name));
    if (found == fields_.end()) throw Error(fmt::format("the header has no `{}`", name));
    try {
      return parse(found->second.text);
    } catch (const Error& cause) {
      throw Error(fmt::format("line {}: {}: {}", found->second.line, name, cause.what()));
    }
  }

  /// Gives one of `choices`.
  std::string word(std::string_view name, const std::vector<std::string_view>& choices) const {
    return get(name, [&](std::string_view text) {
      std::string word = lower_case(text);
      if (std::ranges::find(choices, word) != choices.end()) return word;
      throw Error(fmt::format("{} is none of {}", quote(text), fmt::join(choices, ", ")));
    });
  }

  std::int64_t count(std::string_view name, std::int64_t least) const {
    return get(name, [&](std::string_view text) {
      const auto count = std::bit_cast<std::int64_t>(parse_number(text, Scalar::i64));
      if (count < least) throw Error(fmt::format("{} is less than {}", count, least));
      return count;
    });
  }

  /// One value for each axis, the slowest first.
  template <class Parse>
  auto per_axis(std::string_view name, const Parse& parse) const {
    const std::int64_t rank = count("dimension", 1);
    return get(name, [&](std::string_view text) {
      auto values = parse(text);
      if (std::ssize(values) != rank) {
        throw Error(fmt::format("there are {} values for a dimension of {}", values.size(), rank));
      }
      std::ranges::reverse(values);
      return values;
    });
  }

 private:
  struct Field {
    int line;
    std::string_view text;
  };

  static std::string key_of(std::string_view name) {
    std::string key = lower_case(name);
    std::erase(key, ' ');
    return key;
  }

  std::map<std::string, Field> fields_;
};

Scalar nrrd_scalar(std::string_view text) {
  for (auto [scalar, names] : type_names) {
    while (!names.empty()) {
      if (take_word(names, ",") == lower_case(text)) return scalar;
    }
  }
  throw Error(
      fmt::format("{} is not an integer type such as `short`, `float` or `double`", quote(text)));
}

Placement placement_of(const NrrdHeader& header) {
  Placement placement;
  if (header.has("spacings")) {
    placement.spacing =
        header.per_axis("spacings", [](std::string_view text) { return numbers_in<double>(text); });
  }
  if (!header.has("space directions")) return placement;
  placement.directions = header.per_axis("space directions", vectors_in);
  placement.spacing.resize(placement.directions.size(), NAN);
  for (std::size_t axis = 0; axis < placement.spacing.size(); ++axis) {
    double length = 0;
    for (const double part : placement.directions[axis]) length = std::hypot(length, part);
    if (!placement.directions[axis].empty()) placement.spacing[axis] = length;
  }
  if (header.has("space")) {
    placement.space = header.get("space", lower_case);
    if (placement.space == "ras") placement.space = "right-anterior-superior";
    if (placement.space == "las") placement.space = "left-anterior-superior";
    if (placement.space == "lps") placement.space = "left-posterior-superior";
  }
  if (header.has("space origin")) {
    placement.origin = header.get("space origin", [](std::string_view text) {
      const auto vectors = vectors_in(text);
      if (vectors.size() != 1) throw Error("expected one vector, such as `(0,0,0)`");
      return vectors[0];
    });
  }
  return placement;
}

Value text_samples(std::string_view text, Scalar scalar, const Shape& shape, long double promised) {
  Elements elements(Type::of(scalar));
  std::size_t count = 0;
  for (std::string_view word; !(word = take_word(text, ", \t\r\n\v\f")).empty();) {
    try {
      ++count;
      elements.append(word);
    } catch (const Error& cause) {
      throw Error(fmt::format("sample {}: {}", count, cause.what()));
    }
  }
  if (count == promised) return elements.finish(shape);
  throw Error(
      fmt::format("the header promises {:.0f} samples, but the file holds {}", promised, count));
}

Value samples_of(const NrrdHeader& header, std::string_view data) {
  const Scalar scalar = header.get("type", nrrd_scalar);
  const Shape shape = header.per_axis("sizes", [](std::string_view text) {
    Shape sizes = numbers_in<std::int64_t>(text);
    for (const std::int64_t size : sizes) {
      if (size < 1) throw Error(fmt::format("{} is less than 1", size));
    }
    return sizes;
  });
  const std::string encoding =
      header.word("encoding", {"raw", "gzip", "gz", "ascii", "text", "txt"});
  const bool is_raw = encoding == "raw";
  const bool is_packed = encoding.starts_with("gz");
  std::int64_t lines = header.has("line skip") ? header.count("line skip", 0) : 0;
  for (; lines > 0 && !data.empty(); --lines) take_header_line(data);
  const std::int64_t skip =
      header.has("byte skip") ? header.count("byte skip", is_raw ? -1 : 0) : 0;

  // A long double holds these products exactly for as long as they could suit the file.
  long double count = 1;
  for (const std::int64_t extent : shape) count *= extent;
  const std::size_t size = size_of(scalar);
  const long double bytes = count * size;
  if (bytes > max_nrrd_bytes) {
    throw Error(
        fmt::format("the header promises {:.0f} bytes of samples, and the limit is 64 GiB", bytes));
  }
  std::string unpacked;
  if (is_packed) {
    // The room lets the message about a wrong type give both sizes.
    data = unpacked = gunzip(
        data, static_cast<std::size_t>(std::min<long double>(count * 8 + skip, max_nrrd_bytes)),
        "the samples");
  }
  if (skip > 0) data.remove_prefix(std::min<std::size_t>(skip, data.size()));
  if (!is_raw && !is_packed) return text_samples(data, scalar, shape, count);
  const bool is_big_endian = size > 1 && header.word("endian", {"little", "big"}) == "big";
  const auto wanted = static_cast<std::size_t>(bytes);
  // A skip of -1 says that the samples are the end of the file.
  if (skip == -1 && wanted <= data.size()) data.remove_prefix(data.size() - wanted);
  // Spare bytes mean a wrong type or size, unless they are the line end that an editor adds.
  if (wanted > data.size() || data.size() - wanted > 2 ||
      !without_blanks(data.substr(wanted)).empty()) {
    throw Error(fmt::format("the header promises {} bytes of samples, but the file holds {}",
                            wanted, data.size()));
  }
  Value samples = Value::zeros(scalar, shape);
  const std::span target(static_cast<char*>(samples.mutable_bytes()), samples.count() * size);
  std::memcpy(target.data(), data.data(), target.size());
  for (std::size_t at = 0; is_big_endian && at < target.size(); at += size) {
    std::ranges::reverse(target.subspan(at, size));
  }
  return samples;
}

std::string placement_fields(const Placement& placement) {
  const auto spelled = [](const std::vector<double>& vector) {
    return vector.empty() ? std::string("none") : fmt::format("({})", fmt::join(vector, ","));
  };
  if (placement.directions.empty()) {
    if (placement.spacing.empty()) return "";
    return fmt::format("spacings: {}\n",
                       fmt::join(placement.spacing.rbegin(), placement.spacing.rend(), " "));
  }
  std::string steps;
  std::size_t space_rank = 0;
  for (const std::vector<double>& direction : placement.directions) {
    steps.insert(0, ' ' + spelled(direction));
    space_rank = std::max(space_rank, direction.size());
  }
  return (placement.space.empty() ? fmt::format("space dimension: {}", space_rank)
                                  : "space: " + placement.space) +
         "\nspace directions:" + steps + '\n' +
         (placement.origin.empty() ? "" : "space origin: " + spelled(placement.origin) + '\n');
}

}  // namespace

Raster read_raster(std::string_view contents, const std::string& path) try {
  const NrrdHeader header(contents);
  Raster raster{.placement = placement_of(header)};
  std::string detached;
  if (header.has("data file")) {
    detached = header.get("data file", [&](std::string_view name) {
      if (name == "LIST" || name.starts_with("LIST ") ||
          (name.find('%') < name.find(' ') && name.find(' ') < name.size())) {
        throw Error("the samples are in several files; join them with `unu save -f nrrd`");
      }
      raster.data_path = std::filesystem::path(path).parent_path() / name;
      if (std::error_code unknown; std::filesystem::is_other(raster.data_path, unknown))
        throw Error(fmt::format("{} is not a plain file", raster.data_path));
      return read_file(raster.data_path, max_nrrd_bytes);
    });
    contents = detached;
  }
  raster.samples = samples_of(header, contents);
  return raster;
} catch (const Error& cause) {
  throw Error(fmt::format("{}: {}", path, cause.what()));
}

std::string write_raster(const Value& samples, const Placement& placement) {
  if (samples.count() == 0) throw Error("a NRRD file cannot hold an empty array");
  const Scalar scalar = samples.scalar() == Scalar::boolean ? Scalar::u8 : samples.scalar();
  std::string_view names =
      std::ranges::find(type_names, scalar, &decltype(type_names)::value_type::first)->second;
  const Shape& shape = samples.shape();
  const std::string contents = fmt::format(
      "NRRD0004\ntype: {}\ndimension: {}\nsizes: {}\n{}endian: little\nencoding: gzip\n\n",
      take_word(names, ","), shape.size(), fmt::join(shape.rbegin(), shape.rend(), " "),
      placement_fields(placement));
  return contents +
         gzip({static_cast<const char*>(samples.bytes()), samples.count() * size_of(scalar)});
}

Value read_nrrd(std::string_view contents, const Type& type, const std::string& origin) {
  Value samples = read_raster(contents, origin).samples;
  if (!has_shape(type, samples.shape())) {
    throw Error(fmt::format("{}: expected `{}`, but the array has the shape ({})", origin,
                            type.spelling(), fmt::join(samples.shape(), ", ")));
  }
  return type.kind == Type::Kind::scalar ? convert(samples, type.scalar, origin) : samples;
}

bool nrrd_holds(const Type& type) {
  return type.shape.size() >= 2 && type.kind != Type::Kind::record && !type.is_complex();
}

std::string write_nrrd(const Value& value, const Type&) {
  if (value.is_complex()) throw Error("a NRRD file cannot hold complex numbers");
  return write_raster(value, {});
}

}  // namespace treadle::formats
