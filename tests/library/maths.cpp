// The strict maths functions against the C library in a wider type, and against `ref`.
//
// The disabled tests are long surveys that print the worst errors. Run them with
// --gtest_also_run_disabled_tests after changing a function.
#include <fmt/core.h>

#include <bit>

#include "library/functions.hpp"
#include "support/devices.hpp"
#include "support/files.hpp"

namespace treadle::testing {
namespace {

constexpr int interpreted_samples = 4000;
constexpr int compiled_samples = 30000;

struct Worst {
  double error = 0;
  double x = 0;
  double y = 0;
};

template <class T>
void measure(const MathsFunction& function, const Inputs<T>& inputs, const Device& device,
             Worst& worst) {
  const std::vector<T> results = results_of(function, inputs, device);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const T x = inputs.x[i];
    const T y = inputs.y[i];
    const double error = sizeof(T) == 4 ? ulp_error(results[i], function.quick(x, y))
                                        : ulp_error(results[i], function.precise(x, y));
    if (error > worst.error) worst = {error, x, y};
  }
}

std::string expect_within_bound(const MathsFunction& function, Scalar type, const Worst& worst) {
  std::string text = fmt::format("{} {}: {:.3f} ULP at ({}, {})", name_of(type), function.name,
                                 worst.error, worst.x, worst.y);
  EXPECT_LE(worst.error, stated_bound(function.name, type)) << text;
  return text;
}

template <class T>
void expect_bounds(const Device& device) {
  const int count = device.name() == "ref" ? interpreted_samples : compiled_samples;
  for (const MathsFunction& function : maths_functions()) {
    Worst worst;
    measure(function, inputs_for<T>(function, count), device, worst);
    expect_within_bound(function, scalar_of<T>(), worst);
  }
}

template <class T>
void expect_same_bits(const Device& device) {
  for (const MathsFunction& function : maths_functions()) {
    const Inputs<T> inputs = inputs_for<T>(function, interpreted_samples / 4, 2);
    const std::vector<T> wanted = results_of(function, inputs, Device::open("ref"));
    const std::vector<T> results = results_of(function, inputs, device);
    const auto differs = std::mismatch(wanted.begin(), wanted.end(), results.begin(), [](T a, T b) {
                           return ulp_error<T, long double>(a, b) == 0;
                         }).first;
    const auto i = static_cast<std::size_t>(differs - wanted.begin());
    EXPECT_EQ(i, wanted.size()) << fmt::format("{} {}({}, {}) is {}, but {} on ref",
                                               name_of(scalar_of<T>()), function.name, inputs.x[i],
                                               inputs.y[i], results[i], wanted[i]);
  }
}

template <class T>
void survey_samples(const Device& device) {
  for (const MathsFunction& function : maths_functions()) {
    Worst worst;
    for (unsigned seed = 0; seed < 20; ++seed) {
      measure(function, inputs_for<T>(function, 100000, seed), device, worst);
    }
    fmt::print("{}\n", expect_within_bound(function, scalar_of<T>(), worst));
  }
}

void survey_every_f32(const MathsFunction& function, const Device& device) {
  constexpr std::uint32_t batch = 1 << 16;
  Inputs<float> inputs{std::vector<float>(batch), std::vector<float>(batch)};
  Worst worst;
  std::uint32_t bits = 0;
  do {
    for (float& x : inputs.x) x = std::bit_cast<float>(bits++);
    measure(function, inputs, device, worst);
  } while (bits != 0);
  fmt::print("{}\n", expect_within_bound(function, Scalar::f32, worst));
}

bool add_tests() {
  add_device_tests("Maths", "F32KeepsItsBounds", expect_bounds<float>);
  add_device_tests("Maths", "F64KeepsItsBounds", expect_bounds<double>);
  add_device_tests("Maths", "F32HasTheBitsOfRef", expect_same_bits<float>, back_ends());
  add_device_tests("Maths", "F64HasTheBitsOfRef", expect_same_bits<double>, back_ends());
  add_device_tests("DISABLED_Samples", "f32", survey_samples<float>, {"cpu"});
  add_device_tests("DISABLED_Samples", "f64", survey_samples<double>, {"cpu"});
  for (const MathsFunction& function : maths_functions()) {
    if (function.is_binary) continue;
    add_device_tests("DISABLED_EveryF32", function.name,
                     [&](const Device& device) { survey_every_f32(function, device); }, {"cpu"});
  }
  return true;
}

/// The reference shows the comments on the f32 functions for both types.
void expect_every_function_is_listed(const Device&) {
  const Program single = Program::load(source_path("lib/math32.tdl"));
  const Program wide = Program::load(source_path("lib/math64.tdl"));
  EXPECT_EQ(single.functions().size(), maths_functions().size());
  EXPECT_EQ(wide.functions().size(), maths_functions().size());
  for (const MathsFunction& function : maths_functions()) {
    EXPECT_EQ(single.function(function.name).documentation,
              wide.function(function.name).documentation);
    EXPECT_LE(stated_bound(function.name, Scalar::f32), 3) << function.name;
  }
}

void expect_errors_are_measured(const Device&) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(ulp_error(1.0F, 1 + 0x1p-22), 2);
  EXPECT_EQ(ulp_error(1.0F, 1 - 0x1p-22), 4);
  EXPECT_EQ(ulp_error(0x1p-149F, 0x1p-147), 3);
  EXPECT_EQ(ulp_error(HUGE_VALF, 0x1.fffffep127), 1);
  EXPECT_EQ(ulp_error(0.0F, -0.0), infinity);
  EXPECT_EQ(ulp_error(0.0F, std::nan("")), infinity);
}

const bool tests_are_added =
    add_tests() &&
    add_device_tests("Maths", "EveryFunctionIsTestedAndDocumented", expect_every_function_is_listed,
                     {"ref"}) &&
    add_device_tests("Maths", "TheMeasureSeesErrors", expect_errors_are_measured, {"ref"});

}  // namespace
}  // namespace treadle::testing
