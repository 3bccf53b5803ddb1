// The functions that stand in under `@fast`, each on its documented domain.
#include <fmt/core.h>

#include <numbers>

#include "library/functions.hpp"
#include "support/devices.hpp"

namespace treadle::testing {
namespace {

enum class Fast : std::uint8_t { exp, exp2, log, log2, sin, cos };

const Program& fast_program() {
  static const Program compiled = Program::compile(R"(
      @fast
      pub fn each(x: [n]f32) -> ([6, n]f32, bool) {
          var out: [6, n]f32;
          var is_gpu = false;
          parallel i in 0..n {
              out[.., i] = [exp(x[i]), exp2(x[i]), log(x[i]), log2(x[i]), sin(x[i]), cos(x[i])];
              is_gpu |= device.is_gpu;
          }
          return (out, is_gpu);
      })",
                                                   "fast.tdl");
  return compiled;
}

struct Results {
  std::vector<float> values;
  bool is_gpu;
};

Results fast_results_of(Fast function, const std::vector<float>& x, const Device& device) {
  Arguments arguments{{"x", Value::array(x)}};
  const Value result = fast_program().call("each", arguments, device);
  const auto row =
      result.fields()[0].elements<float>().subspan(static_cast<int>(function) * x.size(), x.size());
  return {{row.begin(), row.end()}, result.fields()[1].as<bool>()};
}

/// `map` of evenly spaced numbers from `low` to `high`.
std::vector<float> spread(const Device& device, double low, double high,
                          double (*map)(double) = nullptr) {
  const int steps = device.name() == "ref" ? 5003 : 200003;
  std::vector<float> x;
  for (int i = 0; i <= steps; ++i) {
    const double place = low + (high - low) * i / steps;
    x.push_back(static_cast<float>(map != nullptr ? map(place) : place));
  }
  return x;
}

/// The error allowed is `absolute + relative * |exact|`, and each grows with |x| at its rate.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
  double absolute_rate = 0;
  double relative_rate = 0;
};

void expect_within(Fast function, double (*reference)(double), const std::vector<float>& x,
                   Tolerance polynomial, Tolerance hardware, const Device& device) {
  const Results results = fast_results_of(function, x, device);
  const Tolerance allowed = results.is_gpu ? hardware : polynomial;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double exact = reference(x[i]);
    const double size = std::abs(x[i]);
    ASSERT_NEAR(results.values[i], exact,
                allowed.absolute + allowed.absolute_rate * size +
                    (allowed.relative + allowed.relative_rate * size) * std::abs(exact))
        << fmt::format("function {} at {}", static_cast<int>(function), x[i]);
  }
}

// The tolerances for hardware are loose: they show only that the right instruction is well used.
TEST_ON_DEVICES(Fast, Exponentials) {
  const Tolerance hardware{.relative = 1e-6, .relative_rate = 2e-7};
  expect_within(Fast::exp, std::exp, spread(device, -87, 88), {.relative = 5e-7}, hardware, device);
  expect_within(Fast::exp2, std::exp2, spread(device, -126, 127), {.relative = 3e-7}, hardware,
                device);
}

TEST_ON_DEVICES(Fast, Logarithms) {
  const Tolerance polynomial{.relative = 1.5e-6};
  const Tolerance hardware{.absolute = 1e-6, .relative = 1e-6};
  for (const auto& x : {spread(device, 0.5, 2), spread(device, -124.9, 127.999, std::exp2)}) {
    expect_within(Fast::log, std::log, x, polynomial, hardware, device);
    expect_within(Fast::log2, std::log2, x, polynomial, hardware, device);
  }
}

TEST_ON_DEVICES(Fast, SineAndCosine) {
  const Tolerance hardware{.absolute = 2e-6, .absolute_rate = 3e-7};
  for (const double end : {std::numbers::pi, 1e4}) {
    const std::vector<float> x = spread(device, -end, end);
    expect_within(Fast::sin, std::sin, x, {.absolute = 1.1e-6, .absolute_rate = 3e-8}, hardware,
                  device);
    expect_within(Fast::cos, std::cos, x, {.absolute = 3e-7, .absolute_rate = 3e-8}, hardware,
                  device);
  }
}

TEST_ON_DEVICES(Fast, SpecialValues) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  for (const Fast function : {Fast::exp, Fast::exp2}) {
    EXPECT_EQ(fast_results_of(function, {-infinity, -1e30F, -200, 0, 200, infinity}, device).values,
              std::vector<float>({0, 0, 0, 1, infinity, infinity}));
  }
  for (const Fast function : {Fast::log, Fast::log2}) {
    EXPECT_EQ(fast_results_of(function, {0, -0.0F, 1, infinity}, device).values,
              std::vector<float>({-infinity, -infinity, 0, infinity}));
  }
  for (const Fast function : {Fast::exp, Fast::exp2, Fast::log, Fast::log2, Fast::sin, Fast::cos}) {
    for (const float value : fast_results_of(function, {NAN, -NAN}, device).values) {
      EXPECT_TRUE(std::isnan(value)) << "function " << static_cast<int>(function);
    }
  }
}

}  // namespace
}  // namespace treadle::testing
