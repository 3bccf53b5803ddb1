// lib/array.tdl, against the standard algorithms and plain loops.
#include <cmath>
#include <numeric>

#include "algorithms/samples.hpp"
#include "support/expectations.hpp"

namespace treadle::testing {
namespace {

using Words = std::vector<std::uint32_t>;
using Indices = std::vector<std::int64_t>;

const Program& array_program() {
  static const Program compiled = Program::compile(R"(
      import array;

      fn compose(a: u32, b: u32) -> u32 {
          return (a >> 16) * (b >> 16) << 16 | (a * (b >> 16) + b) & 0xFFFF;
      }

      pub fn scans(x: [n]u32, reals: [n]f32) -> ([n]u32, [n + 1]u32, [n]u32, [n]f32) {
          let sums = array.cumulative_sum(x);
          return (sums, array.offsets(x), array.scan(x, compose), array.exclusive_sum(reals));
      }

      pub fn filters(x: [n]u32, limit: u32) -> ([_]u32, [_]i64) {
          return (array.filter(x, |v| v < limit), array.indices_where(x, |v| v < limit));
      }

      pub fn rows(x: [total]u32, m: i64, n: i64) -> ([m]u32, [m]u32, [_]i64) {
          let matrix = reshape(x, m, n);
          let tops = array.argmax_rows(matrix[..select(n > 0, m, 0)] >> 28);
          return (array.sum_rows(matrix), array.reduce_rows(matrix, 0x3_0005, compose), tops);
      }

      pub fn middle(x: [total]u32, outer: i64, n: i64, inner: i64) -> [outer, inner]u32 {
          return array.reduce_axis(reshape(x, outer, n, inner), 0x3_0005, compose);
      }

      pub fn extremes(x: [n]f32) -> (i64, i64) {
          return (array.argmin(x), array.argmax(x));
      }

      pub fn segments(x: [n]u32, starts: [k]i64) -> [_]u32 {
          return array.segmented_reduce(x, starts, 0x3_0005, compose);
      }

      pub fn bounds(sorted: [n]u32, values: [m]u32) -> ([m]i64, [m]i64) {
          var lower: [m]i64;
          var upper: [m]i64;
          parallel i in 0..m {
              lower[i] = array.lower_bound(sorted, values[i]);
              upper[i] = array.upper_bound(sorted, values[i]);
          }
          return (lower, upper);
      })",
                                                   "arrays.tdl");
  return compiled;
}

constexpr std::uint32_t first = 0x3'0005;

/// Chains the maps `v -> high * v + low` of 16 bits, which do not commute.
std::uint32_t compose(std::uint32_t a, std::uint32_t b) {
  return (a >> 16) * (b >> 16) << 16 | ((a * (b >> 16) + b) & 0xFFFF);
}

/// An odd factor forgets nothing of the maps before it.
Words words(std::int64_t count) {
  return samples(count, [](std::uint64_t bits) { return std::uint32_t(bits) | 0x1'0000; });
}

TEST_ON_DEVICES(Array, Scans) {
  for (const std::int64_t n : lengths_for(device)) {
    SCOPED_TRACE(n);
    const Words x = words(n);
    const auto reals = samples(n, [](std::uint64_t bits) { return float(bits % 7) - 3; });
    const Value got = call(array_program(), "scans",
                           {{"x", Value::array(x)}, {"reals", Value::array(reals)}}, device);
    Words wanted(n);
    std::partial_sum(x.begin(), x.end(), wanted.begin(), compose);
    EXPECT_TRUE(holds(got.fields()[2], wanted));
    std::partial_sum(x.begin(), x.end(), wanted.begin());
    EXPECT_TRUE(holds(got.fields()[0], wanted));
    wanted.insert(wanted.begin(), 0);
    EXPECT_TRUE(holds(got.fields()[1], wanted));
    std::vector<float> sums(n);
    std::exclusive_scan(reals.begin(), reals.end(), sums.begin(), 0.0F);
    EXPECT_TRUE(holds(got.fields()[3], sums));
  }
}

TEST_ON_DEVICES(Array, Filters) {
  for (const std::int64_t n : lengths_for(device)) {
    const Words x = words(n);
    for (const std::uint32_t limit : {0U, 1U << 24, 1U << 31, ~0U}) {
      SCOPED_TRACE(::testing::Message() << n << " under " << limit);
      Words kept;
      Indices places;
      for (std::int64_t i = 0; i < n; ++i) {
        if (x[i] >= limit) continue;
        kept.push_back(x[i]);
        places.push_back(i);
      }
      const Value got = call(array_program(), "filters",
                             {{"x", Value::array(x)}, {"limit", Value::of(limit)}}, device);
      EXPECT_TRUE(holds(got.fields()[0], kept));
      EXPECT_TRUE(holds(got.fields()[1], places));
    }
  }
}

TEST_ON_DEVICES(Array, ReductionsOfRows) {
  for (const std::int64_t length : lengths_for(device)) {
    for (const auto& [m, n] : {std::pair{length, std::int64_t{2}}, {2, length}}) {
      SCOPED_TRACE(::testing::Message() << m << " by " << n);
      const Words x = words(m * n);
      Words sums;
      Words chains;
      Indices tops;
      for (auto row = x.begin(); std::ssize(sums) < m; row += n) {
        sums.push_back(std::accumulate(row, row + n, 0U));
        chains.push_back(std::accumulate(row, row + n, first, compose));
        const auto is_less = [](std::uint32_t a, std::uint32_t b) { return a >> 28 < b >> 28; };
        if (n > 0) tops.push_back(std::max_element(row, row + n, is_less) - row);
      }
      const Value got =
          call(array_program(), "rows",
               {{"x", Value::array(x)}, {"m", Value::of(m)}, {"n", Value::of(n)}}, device);
      EXPECT_TRUE(holds(got.fields()[0], sums));
      EXPECT_TRUE(holds(got.fields()[1], chains));
      EXPECT_TRUE(holds(got.fields()[2], tops));
    }
  }
}

TEST_ON_DEVICES(Array, ReductionsAlongTheMiddle) {
  for (const std::int64_t n : lengths_for(device)) {
    SCOPED_TRACE(n);
    const std::int64_t outer = 2;
    const std::int64_t inner = n < 1000 ? 19 : 2;
    const Words x = words(outer * n * inner);
    Words wanted(outer * inner, first);
    for (std::int64_t i = 0; i < std::ssize(x); ++i) {
      std::uint32_t& total = wanted[i / (n * inner) * inner + i % inner];
      total = compose(total, x[i]);
    }
    const Arguments arguments{{"x", Value::array(x)},
                              {"outer", Value::of(outer)},
                              {"n", Value::of(n)},
                              {"inner", Value::of(inner)}};
    EXPECT_TRUE(holds(call(array_program(), "middle", arguments, device), wanted));
  }
}

TEST_ON_DEVICES(Array, TheFirstExtremesPassOverNan) {
  const auto extremes = [&](const std::vector<float>& x) {
    return call(array_program(), "extremes", {{"x", Value::array(x)}}, device);
  };
  for (const std::int64_t n : lengths_for(device)) {
    auto x = samples(n + 1, [](std::uint64_t bits) { return float(bits % 5000); });
    const std::int64_t least = std::min_element(x.begin(), x.end()) - x.begin();
    const std::int64_t greatest = std::max_element(x.begin(), x.end()) - x.begin();
    x.insert(x.begin(), NAN);
    x.push_back(NAN);
    const Value got = extremes(x);
    EXPECT_EQ(got.fields()[0].as<std::int64_t>(), least + 1) << n;
    EXPECT_EQ(got.fields()[1].as<std::int64_t>(), greatest + 1) << n;
  }
  EXPECT_NE(error_of([&] { extremes({}); }).find("an empty array has no least element"),
            std::string::npos);
}

TEST_ON_DEVICES(Array, SegmentsOfEveryMixOfLengths) {
  const auto segments = [&](const Words& x, const Indices& starts) {
    return call(array_program(), "segments",
                {{"x", Value::array(x)}, {"starts", Value::array(starts)}}, device);
  };
  for (const std::int64_t n : lengths_for(device)) {
    const Words x = words(n);
    Indices starts = samples(
        300, [&](std::uint64_t bits) { return std::int64_t(bits % (n + 1) >> (bits >> 60)); });
    starts.insert(starts.end(), {0, n});
    std::ranges::sort(starts);
    Words wanted;
    for (std::size_t s = 0; s + 1 < starts.size(); ++s) {
      wanted.push_back(
          std::accumulate(x.begin() + starts[s], x.begin() + starts[s + 1], first, compose));
    }
    EXPECT_TRUE(holds(segments(x, starts), wanted)) << n;
  }
  EXPECT_TRUE(holds(segments(words(3), {}), Words()));
  const std::string error = error_of([&] { segments(words(3), {0, 2, 4}); });
  EXPECT_NE(error.find("segment 1 is 2..4, which is no part of 3 elements"), std::string::npos);
}

TEST_ON_DEVICES(Array, Searches) {
  for (const std::int64_t n : lengths_for(device)) {
    const auto near = [&](std::uint64_t bits) { return std::uint32_t(bits % (n + 2)); };
    Words sorted = samples(n, near);
    std::ranges::sort(sorted);
    Words values = samples(101, near);
    values.insert(values.end(), {0, ~0U});
    Indices lower;
    Indices upper;
    for (const std::uint32_t value : values) {
      lower.push_back(std::ranges::lower_bound(sorted, value) - sorted.begin());
      upper.push_back(std::ranges::upper_bound(sorted, value) - sorted.begin());
    }
    const Value got =
        call(array_program(), "bounds",
             {{"sorted", Value::array(sorted)}, {"values", Value::array(values)}}, device);
    EXPECT_TRUE(holds(got.fields()[0], lower)) << n;
    EXPECT_TRUE(holds(got.fields()[1], upper)) << n;
  }
}

}  // namespace
}  // namespace treadle::testing
