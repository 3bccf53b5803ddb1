#include "formats/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <set>

#include "formats/convert.hpp"
#include "formats/numbers.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";

struct Header {
  Scalar scalar = Scalar::boolean;
  bool is_half = false;  ///< 16-bit floats, whose bits are read as `u16`
  bool is_complex = false;
  bool is_big_endian = false;
  bool is_fortran_order = false;
  Shape shape;
};

/// NumPy's name for a type, without the byte order.
std::string code_of(Scalar type) {
  const char kind = is_float(type) ? 'f' : is_signed(type) ? 'i' : is_unsigned(type) ? 'u' : 'b';
  return kind + std::to_string(size_of(type));
}

/// Reads the Python dictionary `{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }`.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  Header parse() && {
    std::set<std::string_view> keys;
    require(accept("{"));
    while (!accept("}")) {
      const std::string_view key = string();
      require(keys.insert(key).second && accept(":"));
      if (key == "descr") {
        element_type();
      } else if (key == "fortran_order") {
        header_.is_fortran_order = accept("True");
        require(header_.is_fortran_order || accept("False"));
      } else {
        require(key == "shape");
        shape();
      }
      accept(",");
    }
    require(keys.size() == 3);
    return std::move(header_);
  }

 private:
  static void require(bool holds) {
    if (!holds) throw Error("the .npy header is damaged");
  }

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string_view string() {
    const char mark = accept("\"") ? '"' : '\'';
    require(mark == '"' || accept("'"));
    const std::string_view text = rest_.substr(0, rest_.find(mark));
    require(text.size() < rest_.size());
    rest_.remove_prefix(text.size() + 1);
    return text;
  }

  void element_type() {
    if (accept("[")) throw Error("structured arrays cannot be read; save a .csv with a header row");
    const std::string_view name = string();
    const std::string_view code = name.substr(name.find_first_of("<>|=") == 0 ? 1 : 0);
    header_.is_big_endian = name.starts_with('>');
    header_.is_half = code == "f2";
    header_.is_complex = code == "c8" || code == "c16";
    header_.scalar = code == "c8" ? Scalar::f32 : Scalar::f64;
    if (header_.is_complex) return;
    for (int i = 0; i <= static_cast<int>(Scalar::f64); ++i) {
      header_.scalar = static_cast<Scalar>(i);
      if (code_of(header_.scalar) == (header_.is_half ? "u2" : code)) return;
    }
    throw Error(
        fmt::format("the element type {} is not bool, an integer, a float of up to 64 "
                    "bits or a complex number of such floats; convert it with `astype`",
                    quote(name)));
  }

  void shape() {
    require(accept("("));
    while (!accept(")")) {
      std::int64_t extent = 0;
      const auto [end, fault] = std::from_chars(rest_.begin(), rest_.end(), extent);
      require(fault == std::errc() && extent >= 0);
      rest_.remove_prefix(end - rest_.begin());
      header_.shape.push_back(extent);
      accept("L");  // Python 2 marked its long integers.
      accept(",");
    }
  }

  std::string_view rest_;
  Header header_;
};

/// Leaves the elements in `contents`.
Header take_header(std::string_view& contents) {
  const auto take = [&](std::size_t count) {
    if (contents.size() < count) throw Error("the file ends inside its header");
    const std::string_view bytes = contents.substr(0, count);
    contents.remove_prefix(count);
    return bytes;
  };
  if (contents.starts_with("PK")) throw Error("this is an .npz archive; use `numpy.save`");
  if (!contents.starts_with(magic)) throw Error("this is not a NumPy array file");
  const int version = static_cast<unsigned char>(take(magic.size() + 2)[magic.size()]);
  if (version < 1 || version > 3) {
    throw Error(fmt::format("the .npy version is {}, and only 1 to 3 can be read", version));
  }
  const std::string_view length_bytes = take(version == 1 ? 2 : 4);
  std::uint32_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  return HeaderParser(take(length)).parse();
}

void require_shape(const Shape& shape, const Type& type) {
  if (has_shape(type, shape)) return;
  throw Error(fmt::format("expected `{}`, but the array has the shape ({})", type.spelling(),
                          fmt::join(shape, ", ")));
}

/// Runs before anything is allocated, so a header cannot ask for more memory than its file has.
void require_size(const Header& header, std::size_t bytes) {
  // A long double holds these products exactly for as long as they could equal `bytes`.
  long double promised = size_of(header.scalar) * (header.is_complex ? 2 : 1);
  for (const std::int64_t extent : header.shape) promised *= extent;
  if (promised == bytes) return;
  throw Error(fmt::format("the header promises {:.0f} bytes of elements, but the file holds {}{}",
                          promised, bytes, promised < bytes ? "; save one array to a file" : ""));
}

/// Copies elements that are stored with the first axis fastest.
void copy_transposed(const char* source, const Shape& shape, std::size_t count, std::size_t size,
                     char* target) {
  std::vector<std::size_t> strides{size};
  for (const std::int64_t extent : shape) strides.push_back(strides.back() * extent);
  Shape index(shape.size());
  std::size_t offset = 0;
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(target + i * size, source + offset, size);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++index[axis] < shape[axis]) break;
      offset -= strides[axis + 1];
      index[axis] = 0;
    }
  }
}

float widen_half(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  const float size = exponent == 31 ? (fraction == 0 ? INFINITY : NAN)
                     : exponent == 0
                         ? std::ldexp(static_cast<float>(fraction), -24)
                         : std::ldexp(static_cast<float>(fraction + 1024), exponent - 25);
  return (bits >> 15) != 0 ? -size : size;
}

Value elements_of(const Header& header, std::string_view bytes) {
  Value array = Value::zeros_of(
      (header.is_complex ? Type::complex_of : Type::of)(header.scalar, header.shape));
  const std::size_t size = size_of(header.scalar);
  char* const begin = static_cast<char*>(array.mutable_bytes());
  char* const end = begin + bytes.size();
  if (header.is_fortran_order) {
    copy_transposed(bytes.data(), header.shape, array.count(), header.is_complex ? 2 * size : size,
                    begin);
  } else {
    std::copy(bytes.begin(), bytes.end(), begin);
  }
  for (char* element = begin; header.is_big_endian && element < end; element += size) {
    std::reverse(element, element + size);
  }
  // NumPy takes any byte but zero for true; generated code counts on 1.
  if (header.scalar == Scalar::boolean) {
    std::transform(begin, end, begin, [](char byte) { return static_cast<char>(byte != 0); });
  }
  if (!header.is_half) return array;
  Value wide = Value::zeros(Scalar::f32, header.shape);
  const auto halves = array.elements<std::uint16_t>();
  std::transform(halves.begin(), halves.end(), wide.mutable_elements<float>().begin(), widen_half);
  return wide;
}

}  // namespace

Value read_npy(std::string_view contents, const Type& type, const std::string& origin) {
  Value array;
  try {
    const Header header = take_header(contents);
    require_shape(header.shape, type);
    require_size(header, contents.size());
    array = elements_of(header, contents);
  } catch (const Error& cause) {
    throw Error(fmt::format("{}: {}", origin, cause.what()));
  }
  if (type.is_complex()) return convert_to_complex(array, type.scalar, origin);
  if (type.kind != Type::Kind::scalar) return array;
  if (array.is_complex()) {
    throw Error(fmt::format("{}: expected `{}`, but the array is complex; save its `real` or `abs`",
                            origin, type.spelling()));
  }
  return convert(array, type.scalar, origin);
}

Type npy_type(std::string_view contents, const std::string& origin) try {
  const Header header = take_header(contents);
  return (header.is_complex ? Type::complex_of : Type::of)(
      header.is_half ? Scalar::f32 : header.scalar, header.shape);
} catch (const Error& cause) {
  throw Error(fmt::format("{}: {}", origin, cause.what()));
}

bool npy_holds(const Type& type) { return type.kind != Type::Kind::record; }

std::string write_npy(const Value& value, const Type&) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t preamble = magic.size() + 4;
  const std::size_t size = size_of(value.scalar()) * (value.is_complex() ? 2 : 1);
  const std::string code = value.is_complex() ? fmt::format("c{}", size) : code_of(value.scalar());
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   size == 1 ? '|' : '<', code, fmt::join(value.shape(), ", "),
                                   value.shape().size() == 1 ? "," : "");
  header.append(alignment - 1 - (preamble + header.size()) % alignment, ' ') += '\n';
  std::string contents(magic);
  contents += {1, 0, static_cast<char>(header.size() & 255), static_cast<char>(header.size() >> 8)};
  contents += header;
  contents.append(static_cast<const char*>(value.bytes()), value.count() * size);
  return contents;
}

}  // namespace treadle::formats
