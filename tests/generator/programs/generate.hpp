// Random programs that are well typed, free of races, and sure to end.
//
// A program has one function, `pub fn main(seed: u64, n: i64, m: i64)`. It makes its own inputs in
// host code and prints every variable at its end, so it runs as it is under `treadle run`. It has
// no `@fast`, its float sums across iterations are exact, and no result depends on the order of its
// atomics, so every device must print the same lines.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace treadle::generator {

/// The arguments of one call of `main`.
struct Input {
  std::uint64_t seed;
  std::int64_t n;
  std::int64_t m;
};

struct Sample {
  std::string draft;  ///< the source with the marks of draft.hpp
  std::vector<Input> inputs;
  /// Unless it is 0, this picks the compiler's choices, as a tuning could.
  std::uint64_t choices = 0;

  /// With the first input as the default arguments.
  std::string source() const;
};

/// The number of kernels and the length of each grow with `size`, from 1.
Sample generate(std::uint64_t seed, int size = 1);

}  // namespace treadle::generator
