#include "base/slices.hpp"

#include <algorithm>

namespace treadle {
namespace {

using Wide = __int128;
using TermKind = Term::Kind;

Wide least_of(Scalar type) { return is_signed(type) ? -(Wide{1} << (width_of(type) - 1)) : 0; }
Wide greatest_of(Scalar type) {
  return (Wide{1} << (width_of(type) - (is_signed(type) ? 1 : 0))) - 1;
}

}  // namespace

Reach::Interval Reach::joined(TermKind kind, const Interval& a, const Interval& b) {
  const Wide beyond = Wide{1} << 64;
  const auto magnitude = [](const Interval& x) { return std::max(x.high, -x.low); };
  const auto corners = [&](const auto& with) -> Interval {
    const auto [low, high] = std::minmax(
        {with(a.low, b.low), with(a.low, b.high), with(a.high, b.low), with(a.high, b.high)});
    return {low, high};
  };
  switch (kind) {
    case TermKind::until: return {a.low, std::max(b.high - 1, a.low)};
    case TermKind::either: return {std::min(a.low, b.low), std::max(a.high, b.high)};
    case TermKind::add: return {a.low + b.low, a.high + b.high};
    case TermKind::subtract: return {a.low - b.high, a.high - b.low};
    case TermKind::min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case TermKind::max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case TermKind::multiply:
      if (std::min(magnitude(a), magnitude(b)) > beyond / 4) return {-beyond, beyond};
      return corners([](Wide x, Wide y) { return x * y; });
    case TermKind::divide:
      if (b.low <= 0) return {-magnitude(a), magnitude(a)};
      return corners([](Wide x, Wide y) { return x / y; });
    case TermKind::remainder:
      if (b.low > 0 && b.low == b.high && a.low >= 0 && a.low / b.low == a.high / b.low)
        return {a.low % b.low, a.high % b.low};
      return {a.low < 0 ? -magnitude(b) : 0, std::max<Wide>(magnitude(b) - 1, 0)};
    default: return a;
  }
}

Reach::Reach(const Cuts& cuts, const Bits* words, std::int64_t begin, std::int64_t end) {
  values_.reserve(cuts.terms.size());
  for (const Term& term : cuts.terms) {
    Interval value{term.a, term.b};
    if (term.kind == TermKind::word) {
      value.low = value.high =
          is_signed(term.type) ? Wide{from_bits<std::int64_t>(words[term.a])} : Wide{words[term.a]};
    } else if (term.kind == TermKind::row) {
      value = {begin, end - 1};
    } else if (term.kind != TermKind::between) {
      value = joined(term.kind, values_[term.a], values_[term.b]);
    }
    const Interval all{least_of(term.type), greatest_of(term.type)};
    values_.push_back(value.low < all.low || value.high > all.high ? all : value);
  }
}

Window Reach::window(int term, const Slice& slice, Scalar element, std::size_t bytes) const {
  if (term == Slice::none) return {0, bytes};
  const Wide row = values_[slice.stride].low * static_cast<Wide>(size_of(element));
  const auto byte = [&](Wide subscript) {
    return static_cast<std::size_t>(std::clamp<Wide>(subscript * row, 0, bytes));
  };
  return {byte(values_[term].low), byte(values_[term].high + 1)};
}

}  // namespace treadle
