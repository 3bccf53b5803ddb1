#include "formats/convert.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/bits.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

/// Holds every value of every scalar type.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

/// Gives the number of elements before the first that does not convert.
template <class From, class To>
std::size_t convert_elements(std::span<const From> source, std::span<To> target) {
  using Limits = std::numeric_limits<To>;
  for (std::size_t i = 0; i < source.size(); ++i) {
    if constexpr (std::is_floating_point_v<From> && std::is_floating_point_v<To>) {
      target[i] = static_cast<To>(source[i]);
      if (std::isinf(target[i]) && !std::isinf(source[i])) return i;
    } else {
      const Exact number = source[i];
      if (!(number >= Limits::lowest() && number <= Limits::max())) return i;
      target[i] = static_cast<To>(source[i]);
      if (static_cast<Exact>(target[i]) != number) return i;
    }
  }
  return source.size();
}

std::string place_of_element(std::size_t index, Shape shape) {
  for (auto extent = shape.rbegin(); extent != shape.rend(); ++extent) {
    const auto size = static_cast<std::size_t>(*extent);
    *extent = static_cast<std::int64_t>(index % size);
    index /= size;
  }
  return shape.empty() ? "" : fmt::format(", at [{}]", fmt::join(shape, ", "));
}

std::string cause_of_loss(Scalar from, Scalar to) {
  if (to == Scalar::boolean) return "is not 0 or 1, as bool needs";
  if (is_integer(to)) {
    return fmt::format("does not fit {}, which holds the whole numbers from {} to {}", name_of(to),
                       format_bits(to, lowest(to)), format_bits(to, highest(to)));
  }
  if (is_float(from)) return fmt::format("is too large for {}", name_of(to));
  return fmt::format("has no exact {}; save the array as floats to have it rounded", name_of(to));
}

}  // namespace

bool has_shape(const Type& type, const Shape& shape) {
  return std::ranges::equal(type.shape, shape, [](std::int64_t wanted, std::int64_t given) {
    return wanted == any_size || wanted == given;
  });
}

Value convert(const Value& array, Scalar type, const std::string& origin) {
  const Scalar from = array.scalar();
  if (from == type) return array;
  Value converted = Value::zeros(type, array.shape());
  const std::size_t done = visit_scalar(from, [&]<class From>(From) {
    return visit_scalar(type, [&]<class To>(To) {
      return convert_elements(array.elements<From>(), converted.mutable_elements<To>());
    });
  });
  if (done == array.count()) return converted;
  throw Error(fmt::format("{}{}: {} {}", origin, place_of_element(done, array.shape()),
                          format_bits(from, read_element(from, array.bytes(), done)),
                          cause_of_loss(from, type)));
}

Value convert_to_complex(const Value& array, Scalar part, const std::string& origin) {
  const Value numbers = convert(array.parts(), part, origin);
  if (array.is_complex()) return Value::complex(numbers);
  Value complex = Value::zeros_of(Type::complex_of(part, array.shape()));
  void* target = complex.mutable_bytes();
  const void* source = numbers.bytes();
  for (std::size_t i = 0, count = numbers.count(); i < count; ++i)
    write_element(part, target, 2 * i, read_element(part, source, i));
  return complex;
}

}  // namespace treadle::formats
