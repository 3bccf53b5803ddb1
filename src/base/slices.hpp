// Which part of each array a part of a loop uses: interval arithmetic that the compiler writes
// down, and the runtime evaluates for any run of the loop's first range.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/bits.hpp"

namespace treadle {

/// The values that one integer of a loop can take. `a` and `b` are earlier terms, except as noted.
struct Term {
  enum class Kind {
    between,  ///< the numbers `a` to `b`
    word,     ///< number `a` of the words that the host passes
    row,      ///< the offsets in the first range that are being run
    until,    ///< from `a`, and under `b`
    either,
    add,
    subtract,
    multiply,
    divide,
    remainder,
    min,
    max,
    convert,  ///< of `a`
  };

  Kind kind = Kind::between;
  Scalar type = Scalar::i64;  ///< in which it wraps
  std::int64_t a = 0;
  std::int64_t b = 0;
};

/// The terms that give the first subscript of an array, or `none` if it could be anything.
struct Slice {
  static constexpr int none = -1;

  int touched = none;
  int written = none;
  int stride = none;  ///< the elements that one first subscript has
};

/// How a loop can be cut into pieces.
struct Cuts {
  std::string obstacle;  ///< why it cannot, if so
  std::vector<Term> terms;
  int rows = Slice::none;  ///< the term for the length of the first range
};

/// The bytes [first, end) of an array.
struct Window {
  std::size_t first = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - first; }
  bool meets(const Window& other) const {
    return size() > 0 && other.size() > 0 && first < other.end && other.first < end;
  }
};

/// The terms' values while the offsets [begin, end) of the first range run.
class Reach {
 public:
  Reach(const Cuts& cuts, const Bits* words, std::int64_t begin, std::int64_t end);

  /// Of a term that depends on the words alone.
  std::int64_t value(int term) const { return static_cast<std::int64_t>(values_[term].low); }
  /// Within an array of `bytes`, whose first subscript is `term`.
  Window window(int term, const Slice& slice, Scalar element, std::size_t bytes) const;

 private:
  struct Interval {
    __int128 low;
    __int128 high;
  };

  static Interval joined(Term::Kind kind, const Interval& a, const Interval& b);

  std::vector<Interval> values_;
};

}  // namespace treadle
