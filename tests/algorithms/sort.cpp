// lib/sort.tdl, against std::stable_sort.
#include <bit>
#include <cmath>
#include <numeric>

#include "algorithms/samples.hpp"

namespace treadle::testing {
namespace {

const Program& sort_program() {
  static const Program compiled = Program::compile(R"(
      import sort;

      pub fn sorted<Key>(keys: [n]Key) -> [n]Key {
          return sort.sorted(keys);
      }

      pub fn order<Key>(keys: [n]Key) -> [n]i64 {
          return sort.order(keys);
      })",
                                                   "sorts.tdl");
  return compiled;
}

template <class Key>
bool comes_before(Key a, Key b) {
  if (std::isnan(a) || std::isnan(b)) return !std::isnan(a);
  return a < b || (a == b && std::signbit(a) && !std::signbit(b));
}

template <class Make>
void expect_sorted(const Device& device, const Make& make) {
  for (const std::int64_t n : lengths_for(device)) {
    auto keys = samples(n, make);
    const Value got = call(sort_program(), "sorted", {{"keys", Value::array(keys)}}, device);
    std::stable_sort(keys.begin(), keys.end());
    EXPECT_TRUE(holds(got, keys)) << n;
  }
}

template <class Make>
void expect_ordered(const Device& device, const Make& make) {
  for (const std::int64_t n : lengths_for(device)) {
    const auto keys = samples(n, make);
    std::vector<std::int64_t> order(n);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
      return comes_before(keys[a], keys[b]);
    });
    EXPECT_TRUE(holds(call(sort_program(), "order", {{"keys", Value::array(keys)}}, device), order))
        << n;
  }
}

TEST_ON_DEVICES(Sort, SignedKeys) {
  expect_sorted(device, [](std::uint64_t bits) { return std::int32_t(bits); });
  expect_sorted(device, [](std::uint64_t bits) { return INT32_MAX - std::int32_t(bits % 2); });
}

TEST_ON_DEVICES(Sort, WideKeys) {
  expect_sorted(device, [](std::uint64_t bits) { return bits >> bits % 64; });
}

TEST_ON_DEVICES(Sort, EqualKeysKeepTheirOrder) {
  expect_ordered(device, [](std::uint64_t bits) { return std::int8_t(bits); });
}

TEST_ON_DEVICES(Sort, FloatsOfEveryKind) {
  expect_ordered(device, [](std::uint64_t bits) {
    const std::array special{0.0F, -0.0F, INFINITY, -INFINITY, NAN, -NAN, 1e-45F, -1e-45F};
    return bits >> 62 == 0 ? special[bits % 8] : std::bit_cast<float>(std::uint32_t(bits));
  });
}

}  // namespace
}  // namespace treadle::testing
