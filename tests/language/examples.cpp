// The programs in examples/, called with real inputs and compared with plain C++.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "support/devices.hpp"
#include "support/expectations.hpp"
#include "support/files.hpp"

namespace treadle::testing {
namespace {

using std::int32_t;
using std::int64_t;

Value call(const std::string& file, const std::string& name, Arguments arguments,
           const Device& device) {
  return Program::load(source_path("examples/" + file)).call(name, arguments, device);
}

template <class T = float>
Value noise(const Shape& shape, unsigned seed) {
  std::mt19937 generator(seed);
  Value value = Value::zeros(scalar_of<T>(), shape);
  for (T& element : value.mutable_elements<T>()) element = T(generator() % 100000) / 5000 - 10;
  return value;
}

template <class T = float>
std::vector<T> vector_of(const Value& value) {
  return {value.elements<T>().begin(), value.elements<T>().end()};
}

TEST_ON_DEVICES(Basics, Axpy) {
  for (const int64_t n : {0, 1, 17, 100003}) {
    const Value x = noise({n}, 1);
    const Value y = noise({n}, 2);
    std::vector<float> expected = vector_of(y);
    for (int64_t i = 0; i < n; ++i) expected[i] += 0.3F * x.elements<float>()[i];
    const Arguments arguments{{"a", Value::of(0.3F)}, {"x", x}, {"y", y}};
    EXPECT_EQ(vector_of(call("basics.tdl", "axpy", arguments, device)), expected);
  }
}

TEST_ON_DEVICES(Basics, Extremes) {
  for (const int64_t n : {1, 31, 100003}) {
    const Value x = noise({n}, 3);
    const Value result = call("basics.tdl", "extremes", {{"x", x}}, device);
    EXPECT_EQ(result["low"].as<float>(), std::ranges::min(x.elements<float>()));
    EXPECT_EQ(result["high"].as<float>(), std::ranges::max(x.elements<float>()));
  }
  const std::string error = error_of([&] {
    call("basics.tdl", "extremes", {{"x", noise({0}, 3)}}, device);
  });
  EXPECT_NE(error.find("error: assertion failed: x is empty"), std::string::npos) << error;
}

TEST_ON_DEVICES(Basics, Histogram) {
  for (const unsigned values : {1, 256}) {
    std::mt19937 generator(4);
    std::vector<std::uint8_t> bytes(200001);
    std::vector<int64_t> expected(256);
    for (std::uint8_t& byte : bytes) ++expected[byte = 255 - generator() % values];
    const Value bins = call("basics.tdl", "histogram", {{"bytes", Value::array(bytes)}}, device);
    EXPECT_EQ(vector_of<int64_t>(bins), expected);
  }
}

TEST_ON_DEVICES(Basics, Mandelbrot) {
  constexpr int size = 101;
  std::vector<int32_t> expected;
  for (int cell = 0; cell < size * size; ++cell) {
    const auto [row, column] = std::div(cell, size);
    const float cx = static_cast<float>(column) * (3.0F / size) - 2;
    const float cy = static_cast<float>(row) * (3.0F / size) - 1.5F;
    int32_t step = 0;
    for (float x = 0, y = 0; step < 256 && x * x + y * y <= 4; ++step) {
      y = 2 * std::exchange(x, x * x - y * y + cx) * y + cy;
    }
    expected.push_back(step);
  }
  const Value steps = call("basics.tdl", "mandelbrot", {{"size", Value::of(size)}}, device);
  EXPECT_EQ(steps.shape(), (Shape{size, size}));
  EXPECT_EQ(vector_of<int32_t>(steps), expected);
}

TEST_ON_DEVICES(Basics, Relax) {
  for (const Shape& shape : {Shape{1, 5}, Shape{3, 3}, Shape{37, 131}}) {
    const Value start = noise(shape, 5);
    const int64_t w = shape[1];
    std::vector<float> expected = vector_of(start);
    for (int32_t sweeps = 0; sweeps < 4; ++sweeps) {
      const Arguments arguments{{"start", start}, {"sweeps", Value::of(sweeps)}};
      EXPECT_EQ(vector_of(call("basics.tdl", "relax", arguments, device)), expected);
      const std::vector<float> u = expected;
      for (int64_t i = w; i + w < std::ssize(u); ++i) {
        if (i % w == 0 || i % w == w - 1) continue;
        expected[i] = 0.25F * (u[i - w] + u[i + w] + u[i - 1] + u[i + 1]);
      }
    }
  }
}

/// `@fast` leaves the bits open, so this is a test of statistics. A walk with steps of length s has
/// E[r^2] = s^2 E[steps] when it stops, and it stops at a radius between 1 and 1 + s.
TEST_ON_DEVICES(Walk, Rings) {
  constexpr int walkers = 4000;
  constexpr float stride = 0.1F;
  const Value result =
      call("walk.tdl", "rings", {{"walkers", Value::of(walkers)}, {"stride", Value::of(stride)}},
           device);
  const auto mean_steps = result["mean_steps"].as<double>();
  EXPECT_GT(mean_steps, 100);
  EXPECT_LT(mean_steps, 115);

  // Each step is counted once, and the time near radius r is the disc's Green function, r ln(1/r).
  const std::vector<int64_t> visits = vector_of<int64_t>(result["visits"]);
  const int64_t total = std::reduce(visits.begin(), visits.end());
  EXPECT_EQ(total, std::llround(mean_steps * walkers));
  EXPECT_GE(visits[0], walkers);
  const double half = 0.5 / (std::sqrt(mean_steps) * stride);
  const auto inner = static_cast<double>(std::reduce(visits.begin(), visits.begin() + 32));
  EXPECT_NEAR(inner / static_cast<double>(total), half * half * (1 - 2 * std::log(half)), 0.03);
}

template <class T>
void expect_product(int64_t m, int64_t k, int64_t n, const Device& device) {
  const Value a = noise<T>({m, k}, 6);
  const Value b = noise<T>({k, n}, 7);
  std::vector<T> expected(m * n);
  for (int64_t i = 0; i < m * n; ++i) {
    for (int64_t p = 0; p < k; ++p) {
      expected[i] =
          std::fma(a.elements<T>()[i / n * k + p], b.elements<T>()[p * n + i % n], expected[i]);
    }
  }
  EXPECT_EQ(vector_of<T>(call("teams.tdl", "matmul", {{"a", a}, {"b", b}}, device)), expected);
}

TEST_ON_DEVICES(Teams, Matmul) {
  expect_product<float>(16, 32, 16, device);
  expect_product<float>(37, 50, 21, device);
  expect_product<float>(3, 0, 2, device);
  expect_product<double>(1, 17, 33, device);
}

TEST_ON_DEVICES(Teams, Softmax) {
  for (const Shape& shape : {Shape{2, 0}, Shape{70, 1}, Shape{5, 33}, Shape{3, 4100}}) {
    const Value x = noise(shape, 8);
    const std::vector<float> found = vector_of(call("teams.tdl", "softmax", {{"x", x}}, device));
    ASSERT_EQ(found.size(), x.count());
    for (int64_t first = 0; first < std::ssize(found); first += shape[1]) {
      const std::span row = x.elements<float>().subspan(first, shape[1]);
      double total = 0;
      for (const double element : row) total += std::exp(element);
      for (int64_t i = 0; i < shape[1]; ++i) {
        ASSERT_NEAR(found[first + i] / (std::exp(double{row[i]}) / total), 1, 2e-5);
      }
    }
  }
}

TEST_ON_DEVICES(Teams, Blend) {
  constexpr int64_t m = 45;
  constexpr int64_t n = 70;
  const Value a = noise({m, n}, 9);
  const Value b = noise({n, m}, 10);
  const Value c = noise({m, n}, 11);
  std::vector<float> expected = vector_of(c);
  for (int64_t i = 0; i < m * n; ++i) {
    expected[i] += 0.7F * a.elements<float>()[i] + -1.1F * b.elements<float>()[i % n * m + i / n];
  }
  const Arguments arguments{
      {"s", Value::of(0.7F)}, {"a", a}, {"t", Value::of(-1.1F)}, {"b", b}, {"c", c}};
  EXPECT_EQ(vector_of(call("teams.tdl", "blend", arguments, device)), expected);
}

TEST_ON_DEVICES(Calls, InoutChangesItsArgumentAlone) {
  const Program program = Program::compile(R"(
      pub fn bump(inout x: [n]i32, step: [n]i32, inout calls: i64) -> [n]i32 {
          let before = x;
          x += step;
          calls += 1;
          return before;
      })",
                                           "bump.tdl");
  const Value start = Value::array(std::vector<int32_t>(50, 3));
  Arguments arguments{{"x", start}, {"step", start}, {"calls", Value::of<int64_t>(0)}};
  const Value first = program.call("bump", arguments, device);
  const Value second = program.call("bump", arguments, device);
  EXPECT_EQ(vector_of<int32_t>(arguments["x"]), std::vector<int32_t>(50, 9));
  EXPECT_EQ(arguments["calls"].as<int64_t>(), 2);
  EXPECT_EQ(vector_of<int32_t>(second), std::vector<int32_t>(50, 6));
  EXPECT_EQ(vector_of<int32_t>(first), std::vector<int32_t>(50, 3));
  EXPECT_EQ(vector_of<int32_t>(start), std::vector<int32_t>(50, 3));
}

}  // namespace
}  // namespace treadle::testing
