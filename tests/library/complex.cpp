// The complex maths functions against the C++ library in a wider type, and complex values in C++.
#include <fmt/core.h>

#include <complex>
#include <limits>
#include <random>

#include "support/devices.hpp"
#include "support/expectations.hpp"

namespace treadle::testing {
namespace {

using Wide = std::complex<long double>;

struct Formula {
  const char* text;
  Wide (*exact)(const Wide&);
  bool takes_any_size = false;
};

const std::vector<Formula> formulas{
    {"C(3, -1) / v", [](const Wide& v) { return Wide(3, -1) / v; }, true},
    {"sqrt(v)", [](const Wide& v) { return std::sqrt(v); }, true},
    {"log(v)", [](const Wide& v) { return std::log(v); }, true},
    {"C(abs(v))", [](const Wide& v) { return Wide(std::abs(v)); }, true},
    {"C(arg(v))", [](const Wide& v) { return Wide(std::arg(v)); }, true},
    {"exp(v)", [](const Wide& v) { return std::exp(v); }},
    {"sin(v)", [](const Wide& v) { return std::sin(v); }},
    {"cos(v)", [](const Wide& v) { return std::cos(v); }},
    {"tan(v)", [](const Wide& v) { return std::tan(v); }},
    {"sinh(v)", [](const Wide& v) { return std::sinh(v); }},
    {"cosh(v)", [](const Wide& v) { return std::cosh(v); }},
    {"tanh(v)", [](const Wide& v) { return std::tanh(v); }},
    {"pow(v, C(0.5, 0.25))", [](const Wide& v) { return std::pow(v, Wide(0.5, 0.25)); }}};

template <class T>
void expect_accuracy(const Formula& formula, const Device& device) {
  using Limits = std::numeric_limits<T>;
  std::mt19937 random(1);
  const double reach = formula.takes_any_size ? Limits::max_exponent - 4 : 5;
  std::uniform_real_distribution<double> scale(-reach, reach);
  std::uniform_real_distribution<double> angle(-4, 4);
  std::vector<std::complex<T>> z{{-4, 0}, {-4, -0.0}, {0, 2}, {1, T(1e-3)}};
  while (z.size() < 1000) {
    const double size = z.size() % 4 == 0 ? 1 : std::exp2(scale(random));
    z.emplace_back(std::polar(size, angle(random)));
  }
  const Program program = Program::compile(
      fmt::format("pub fn f<C>(v: [n]C) -> [n]C {{ return {}; }}", formula.text), "complex.tdl");
  Arguments arguments{{"v", Value::array(z)}};
  const Value result = program.call("f", arguments, device);
  const auto found = result.elements<std::complex<T>>();
  ASSERT_EQ(found.size(), z.size());
  for (std::size_t i = 0; i < z.size(); ++i) {
    const Wide exact = formula.exact(Wide(z[i]));
    ASSERT_LE(std::abs(Wide(found[i]) - exact), 6 * Limits::epsilon() * std::abs(exact))
        << formula.text << " at " << z[i] << " is " << found[i];
  }
}

/// They are made of the real functions, which other tests hold to the same bits on each device.
const bool accuracy_is_added = add_device_tests("Complex", "FunctionsAreAccurate",
                                                [](const Device& device) {
                                                  for (const Formula& formula : formulas) {
                                                    expect_accuracy<float>(formula, device);
                                                    expect_accuracy<double>(formula, device);
                                                  }
                                                },
                                                {"ref"});

TEST_ON_DEVICES(Complex, InterleavedMemoryPassesWithoutACopy) {
  const Program program = Program::compile(R"(
      pub fn turn(inout z: [n]c32, by: c32) -> c32 { z *= by; return sum(z); }
      pub fn same(z: [n]c32) -> [n]c32 { return z; })",
                                           "turn.tdl");
  using Complex = std::complex<float>;
  Arguments arguments{{"z", Value::array(std::vector<Complex>(50, {1, 2}))},
                      {"by", Value::of(Complex(0, 1))}};
  EXPECT_EQ(program.call("turn", arguments, device).as<Complex>(), Complex(-100, 50));
  const Value parts = arguments["z"].parts();
  EXPECT_EQ(parts.shape(), (Shape{50, 2}));
  EXPECT_EQ(parts.elements<float>()[98], -2);
  arguments = {{"z", Value::complex(parts)}};
  EXPECT_EQ(program.call("same", arguments, device).bytes(), parts.bytes());
  arguments = {{"z", parts}};
  EXPECT_EQ(error_of([&] { program.call("same", arguments, device); }),
            "the argument `z` must be `[_]c32`, but is `[50, 2]f32`");
}

}  // namespace
}  // namespace treadle::testing
