// lib/random.tdl. The seeds are fixed, and a sound generator fails a statistical check here for
// about one choice of them in a million.
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "support/devices.hpp"
#include "support/expectations.hpp"
#include "treadle/program.hpp"

namespace treadle::testing {
namespace {

constexpr double deviations = 5;

const Program& random_program() {
  static const Program compiled = Program::compile(R"(
      import random;

      /// Row i comes from the stream i * index_step under the seed 7 + i * seed_step.
      pub fn draws(rows: i64, columns: i64, seed_step: u64, index_step: u64) -> (
          bits: [rows, columns]u32,
          uniform: [rows, columns]f32,
          uniform_f64: [rows, columns]f64,
          exponential: [rows, columns]f32,
          normal: [rows, columns]f32,
          partner: [rows, columns]f32,
      ) {
          var bits: [rows, columns]u32;
          var uniform: [rows, columns]f32;
          var uniform_f64: [rows, columns]f64;
          var exponential: [rows, columns]f32;
          var normal: [rows, columns]f32;
          var partner: [rows, columns]f32;
          @fast
          parallel i in 0..rows {
              let start = random.stream(7 + u64(i) * seed_step, u64(i) * index_step);
              var a = start;
              var b = start;
              var c = start;
              var d = start;
              var e = start;
              var f = start;
              for j in 0..columns {
                  bits[i, j] = random.bits(a);
                  uniform[i, j] = random.uniform(b);
                  uniform_f64[i, j] = random.uniform_f64(c);
                  exponential[i, j] = random.exponential(d);
                  normal[i, j] = random.normal(e);
                  partner[i, j] = random.normal_pair(f)[1];
              }
          }
          return (bits, uniform, uniform_f64, exponential, normal, partner);
      }

      /// An exponential number, a normal one and its partner from each stream.
      pub fn wide_draws(rows: i64) -> [3, rows]f64 {
          var out: [3, rows]f64;
          @fast
          parallel i in 0..rows {
              var rng = random.stream(u64(i % 100), i / 100);
              out[0, i] = random.exponential_f64(rng);
              var copy = rng;
              out[1, i] = random.normal_f64(rng);
              out[2, i] = random.normal_pair_f64(copy)[1];
          }
          return out;
      }

      pub fn below<T>(bound: T, rows: i64) -> [rows, 4]T {
          var out: [rows, 4]T;
          parallel i in 0..rows {
              var rng = random.stream(11, i);
              for j in 0..4 {
                  out[i, j] = random.below(rng, bound);
              }
          }
          return out;
      })",
                                                   "draws.tdl");
  return compiled;
}

Value draws(const Device& device, std::int64_t rows, std::int64_t columns,
            std::uint64_t seed_step = 0, std::uint64_t index_step = 1) {
  Arguments arguments{{"rows", Value::of(rows)},
                      {"columns", Value::of(columns)},
                      {"seed_step", Value::of(seed_step)},
                      {"index_step", Value::of(index_step)}};
  return random_program().call("draws", arguments, device);
}

template <class T>
std::vector<T> listed(const Value& value) {
  return {value.elements<T>().begin(), value.elements<T>().end()};
}

template <class T>
std::vector<T> below(const Device& device, T bound, std::int64_t rows) {
  Arguments arguments{{"bound", Value::of(bound)}, {"rows", Value::of(rows)}};
  return listed<T>(random_program().call("below", arguments, device));
}

std::int64_t sample_count(const Device& device) {
  return device.name() == "ref" ? 1 << 14 : 1 << 19;
}

/// Pearson's test that `bin_of(0 .. count - 1)` fills the bins evenly, and not too evenly.
void expect_even(int bins, std::size_t count, const std::function<double(std::size_t)>& bin_of) {
  std::vector<double> counts(bins);
  for (std::size_t i = 0; i < count; ++i) counts.at(static_cast<std::size_t>(bin_of(i))) += 1;
  const double expected = static_cast<double>(count) / bins;
  double statistic = 0;
  for (const double seen : counts) statistic += (seen - expected) * (seen - expected) / expected;
  // The cube root of chi-squared over its degrees of freedom is nearly normal.
  const double variance = 2.0 / (9 * (bins - 1));
  EXPECT_NEAR(std::cbrt(statistic / (bins - 1)), 1 - variance, deviations * std::sqrt(variance));
}

void expect_mean(const std::vector<float>& samples, int power, double mean, double variance) {
  double total = 0;
  for (const float sample : samples) total += std::pow(sample, power);
  const auto count = static_cast<double>(samples.size());
  EXPECT_NEAR(total / count, mean, deviations * std::sqrt(variance / count)) << "power " << power;
}

/// xoshiro128++ and xoshiro128+, with the step written as the linear map that it is.
struct Xoshiro {
  std::array<std::uint32_t, 4> state;

  std::uint32_t plus() {
    const auto [a, b, c, d] = state;
    state = {a ^ b ^ d, a ^ b ^ c, a ^ c ^ b << 9, std::rotl(b ^ d, 11)};
    return a + d;
  }
  std::uint32_t plus_plus() {
    const std::uint32_t first = state[0];
    return std::rotl(plus(), 7) + first;
  }
};

constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;

constexpr std::uint64_t split_mix(std::uint64_t word) {
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
  word = (word ^ word >> 27) * 0x94D049BB133111EB;
  return word ^ word >> 31;
}

Xoshiro stream(std::uint64_t seed, std::uint64_t index) {
  const std::uint64_t key = split_mix(seed + golden);
  const std::uint64_t low = split_mix(key + index * golden);
  const std::uint64_t high = split_mix(low + (split_mix(key) | 1));
  return {{static_cast<std::uint32_t>(low), static_cast<std::uint32_t>(low >> 32),
           static_cast<std::uint32_t>(high), static_cast<std::uint32_t>(high >> 32)}};
}

TEST_ON_DEVICES(Random, GivesTheNumbersOfXoshiro) {
  // The known outputs of SplitMix64 from the seed 0, and of xoshiro128++ from {1, 2, 3, 4}.
  static_assert(split_mix(golden) == 0xE220A8397B1DCDAF);
  Xoshiro known{{1, 2, 3, 4}};
  for (const std::uint32_t word : {641U, 1573767U, 3222811527U, 3517856514U, 836907274U}) {
    ASSERT_EQ(known.plus_plus(), word);
  }

  constexpr std::uint64_t step = (std::uint64_t{1} << 60) + 1;
  const Value result = draws(device, 37, 20, 3, step);
  for (std::size_t i = 0; i < 37; ++i) {
    std::array<Xoshiro, 3> generators;
    generators.fill(stream(7 + 3 * i, i * step));
    for (std::size_t at = 20 * i; at < 20 * (i + 1); ++at) {
      ASSERT_EQ(result["bits"].elements<std::uint32_t>()[at], generators[0].plus_plus());
      ASSERT_EQ(result["uniform"].elements<float>()[at],
                std::ldexp(generators[1].plus() >> 8, -24));
      const double high = std::ldexp(generators[2].plus_plus(), -32);
      ASSERT_EQ(result["uniform_f64"].elements<double>()[at],
                high + std::ldexp(generators[2].plus_plus() >> 11, -53));
    }
  }
}

TEST_ON_DEVICES(Random, OneStreamIsUniformAndItsNeighboursIndependent) {
  const Value result = draws(device, 1, sample_count(device));
  const auto bits = listed<std::uint32_t>(result["bits"]);
  const auto single = listed<float>(result["uniform"]);
  const auto wide = listed<double>(result["uniform_f64"]);
  for (const int shift : {0, 8, 16, 24}) {
    expect_even(256, bits.size(), [&](std::size_t i) { return bits[i] >> shift & 255; });
  }
  expect_even(256, single.size() / 2, [&](std::size_t i) {
    return 16 * std::floor(16 * single[2 * i]) + std::floor(16 * single[2 * i + 1]);
  });
  expect_even(256, wide.size(), [&](std::size_t i) { return 256 * wide[i]; });
  expect_even(256, wide.size(), [&](std::size_t i) { return std::fmod(0x1p53 * wide[i], 256); });
}

TEST_ON_DEVICES(Random, FirstNumbersAreIndependentAcrossStreamsAndSeeds) {
  constexpr std::uint64_t far = std::uint64_t{1} << 40;
  // The last pair would give one stream throughout if the seed and the index were only added.
  for (const auto [seed_step, index_step] : std::initializer_list<std::array<std::uint64_t, 2>>{
           {0, 1}, {1, 0}, {0, far}, {far, 0}, {1, 1}, {1, ~std::uint64_t{0}}}) {
    SCOPED_TRACE(::testing::Message() << "steps " << seed_step << " and " << index_step);
    const Value result = draws(device, sample_count(device) / 4, 1, seed_step, index_step);
    const auto bits = listed<std::uint32_t>(result["bits"]);
    const auto single = listed<float>(result["uniform"]);
    expect_even(64, single.size() / 2, [&](std::size_t i) {
      return 8 * std::floor(8 * single[2 * i]) + std::floor(8 * single[2 * i + 1]);
    });
    // Each bit, the lowest too, in runs of four streams.
    for (int bit = 0; bit < 32; ++bit) {
      expect_even(16, bits.size() / 4, [&](std::size_t i) {
        std::uint32_t run = 0;
        for (std::size_t k = 0; k < 4; ++k) run = 2 * run + (bits[4 * i + k] >> bit & 1);
        return run;
      });
    }
  }
}

void expect_exponential(const std::vector<float>& samples) {
  expect_even(200, samples.size(),
              [&](std::size_t i) { return -200 * std::expm1(-1.0 * samples[i]); });
  expect_mean(samples, 1, 1, 1);
  expect_mean(samples, 2, 2, 20);
}

void expect_independent_normals(const std::vector<float>& first, const std::vector<float>& second) {
  const auto share_below = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  for (const auto& samples : {first, second}) {
    expect_even(200, samples.size(), [&](std::size_t i) { return 200 * share_below(samples[i]); });
    expect_mean(samples, 1, 0, 1);
    expect_mean(samples, 2, 1, 2);
    expect_mean(samples, 4, 3, 96);
  }
  expect_even(256, first.size(), [&](std::size_t i) {
    return 16 * std::floor(16 * share_below(first[i])) + std::floor(16 * share_below(second[i]));
  });
}

TEST_ON_DEVICES(Random, ExponentialAndNormalHaveTheirDistributions) {
  const Value result = draws(device, sample_count(device) / 8, 8);
  expect_exponential(listed<float>(result["exponential"]));
  expect_independent_normals(listed<float>(result["normal"]), listed<float>(result["partner"]));
}

TEST_ON_DEVICES(Random, SoHaveThoseInF64AcrossSeedsAndStreams) {
  const auto draw = [](const Device& on, std::int64_t rows) {
    Arguments arguments{{"rows", Value::of(rows)}};
    return listed<double>(random_program().call("wide_draws", arguments, on));
  };
  const std::int64_t count = sample_count(device) / 2;
  const std::vector<double> all = draw(device, count);
  const auto row = [&](int k) {
    return std::vector<float>(all.begin() + k * count, all.begin() + (k + 1) * count);
  };
  expect_exponential(row(0));
  expect_independent_normals(row(1), row(2));
  expect_even(256, all.size(),
              [&](std::size_t i) { return std::fmod(0x1p40 * std::abs(all[i]), 256); });
  EXPECT_EQ(draw(device, 300), draw(Device::open("ref"), 300));
}

TEST_ON_DEVICES(Random, DistributionsHaveTheBitsOfRefEvenUnderFast) {
  const Value result = draws(device, 100, 10);
  const Value wanted = draws(Device::open("ref"), 100, 10);
  for (const char* name : {"exponential", "normal", "partner"}) {
    EXPECT_EQ(listed<float>(result[name]), listed<float>(wanted[name])) << name;
  }
}

/// For a bound of 3/4 of the word's range, a remainder would give the lowest third of the values
/// twice as often as the others, and a multiplication without rejection would so favour every
/// third.
template <class T>
void expect_no_bias(const Device& device) {
  constexpr T sixteenth = T{1} << (8 * sizeof(T) - 4);
  const std::vector<T> values = below<T>(device, 12 * sixteenth, sample_count(device) / 4);
  expect_even(36, values.size(), [&](std::size_t i) {
    const T bin = values[i] / sixteenth * 3 + values[i] % 3;
    return static_cast<double>(bin);
  });
  EXPECT_EQ(below<T>(device, 12 * sixteenth, 100),
            below<T>(Device::open("ref"), 12 * sixteenth, 100));
}

TEST_ON_DEVICES(Random, BelowIsUnbiased) {
  expect_no_bias<std::uint32_t>(device);
  expect_no_bias<std::uint64_t>(device);
  const auto small = below<std::int8_t>(device, 127, sample_count(device) / 4);
  expect_even(127, small.size(), [&](std::size_t i) { return small[i]; });
  EXPECT_EQ(below<std::int8_t>(device, 1, 5), std::vector<std::int8_t>(20, 0));
}

TEST_ON_DEVICES(Random, BelowRefusesAnEmptyRange) {
  for (const std::int8_t bound : {0, -3}) {
    const std::string error = error_of([&] { below(device, bound, 5); });
    EXPECT_NE(error.find("needs a positive bound, not " + std::to_string(bound)), std::string::npos)
        << error;
  }
}

}  // namespace
}  // namespace treadle::testing
