#include "base/combine.hpp"

#include <algorithm>
#include <cmath>

namespace treadle {
namespace {

/// Puts -0 below +0.
template <class T>
bool is_below(T a, T b) {
  return a < b || (a == b && std::signbit(a));
}

template <class T>
void join_as(Combine combine, T* target, const T* source, std::size_t count) {
  using Wide = std::conditional_t<std::is_floating_point_v<T>, T, Bits>;
  const auto with = [&](auto joined) {
    std::transform(target, target + count, source, target, joined);
  };
  switch (combine) {
    case Combine::add: return with([](T a, T b) { return T(Wide(a) + Wide(b)); });
    case Combine::multiply:
      return with([](T a, T b) { return from_bits<T>(to_bits(Wide(a) * Wide(b))); });
    case Combine::min:
      return with([](T a, T b) { return is_below(a, b) || std::isnan(b) ? a : b; });
    case Combine::max:
      return with([](T a, T b) { return is_below(b, a) || std::isnan(b) ? a : b; });
    case Combine::bit_and:
      return with([](T a, T b) { return from_bits<T>(to_bits(a) & to_bits(b)); });
    case Combine::bit_or:
      return with([](T a, T b) { return from_bits<T>(to_bits(a) | to_bits(b)); });
    case Combine::bit_xor:
      return with([](T a, T b) { return from_bits<T>(to_bits(a) ^ to_bits(b)); });
  }
}

}  // namespace

void join_elements(Combine combine, Scalar type, void* target, const void* source,
                   std::size_t count) {
  visit_scalar(type, [&]<class T>(T) {
    join_as(combine, static_cast<T*>(target), static_cast<const T*>(source), count);
  });
}

}  // namespace treadle
