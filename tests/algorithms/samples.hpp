// What the tests of `array`, `sort` and `fft` share.
#pragma once

#include <algorithm>
#include <random>

#include "support/devices.hpp"
#include "treadle/program.hpp"

namespace treadle::testing {

inline bool is_interpreter(const Device& device) { return device.name() == "ref"; }

/// Nothing, primes, the edges of tiles, and for a device that compiles a prime past a million.
inline std::vector<std::int64_t> lengths_for(const Device& device) {
  std::vector<std::int64_t> lengths{0, 1, 2, 17, 257, 4096, 8209};
  if (!is_interpreter(device)) lengths.insert(lengths.end(), {8192, 65537, 1'000'003});
  return lengths;
}

/// `make` is given 64 random bits.
template <class Make>
auto samples(std::int64_t count, const Make& make) {
  std::mt19937_64 bits(count);
  std::vector<decltype(make(bits()))> values(count);
  for (auto& value : values) value = make(bits());
  return values;
}

inline Value call(const Program& program, const std::string& name, Arguments arguments,
                  const Device& device) {
  return program.call(name, arguments, device);
}

template <class T>
::testing::AssertionResult holds(const Value& result, const std::vector<T>& wanted) {
  const std::span<const T> got = result.elements<T>();
  if (got.size() != wanted.size())
    return ::testing::AssertionFailure() << got.size() << " elements, not " << wanted.size();
  const auto [own, other] = std::ranges::mismatch(got, wanted);
  if (own == got.end()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << "element " << own - got.begin() << " is " << +*own << ", not " << +*other;
}

}  // namespace treadle::testing
