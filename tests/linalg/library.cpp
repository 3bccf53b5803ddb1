// The public `linalg`. Each function is slow to compile, so the interpreter has most of the cases.
#include "support/devices.hpp"
#include "support/expectations.hpp"
#include "support/files.hpp"

namespace treadle::testing {
namespace {

using Sizes = std::map<std::string, std::int64_t>;

/// In the units of library_errors.tdl.
constexpr double allowed_error = 4;

const Program& library_errors() {
  static const Program program = Program::load(source_path("tests/linalg/library_errors.tdl"));
  return program;
}

template <class T>
Value measured(const std::string& function, const Sizes& sizes, const Device& device) {
  Arguments arguments{{"epsilon", Value::of(std::numeric_limits<T>::epsilon())}};
  for (const auto& [name, size] : sizes) arguments[name] = Value::of(size);
  return library_errors().call(function, arguments, device);
}

template <class T>
void expect_accurate(const std::string& function, const Sizes& sizes, const Device& device) {
  const Value result = measured<T>(function, sizes, device);
  EXPECT_LT((result.is_record() ? result["error"] : result).as<double>(), allowed_error)
      << function << ::testing::PrintToString(sizes);
}

template <class T>
void expect_small_ones_accurate(const Device& device) {
  for (const std::int64_t n : {1, 2, 3, 19}) {
    expect_accurate<T>("product_error", {{"m", n}, {"k", 7}, {"n", 5}}, device);
    expect_accurate<T>("factor_error", {{"m", n}, {"n", 5}}, device);
    for (const char* function : {"inverse_error", "solve_error"})
      expect_accurate<T>(function, {{"n", n}}, device);
    for (const std::int64_t period : {n, n / 4 + 1})
      expect_accurate<T>("eigen_error", {{"n", n}, {"period", period}}, device);
  }
  expect_accurate<T>("batched_eigen_error", {{"n", 6}}, device);
}

template <class T>
void expect_vendor_accurate(const Device& device) {
  const auto error = [](const Device& each, std::int64_t height) {
    return measured<T>("vendor_error", {{"m", height}, {"n", 70}}, each).template as<double>();
  };
  EXPECT_EQ(error(device.without_vendor(), 91), -1);
  if (error(device, 91) < 0) GTEST_SKIP() << "no vendor's library suits this device";
  EXPECT_LT(error(device, 91), allowed_error);
  EXPECT_LT(error(device, 45), allowed_error);
}

/// Past the size at which vendor libraries take over on a GPU.
void expect_large_solution_accurate(const Device& device) {
  const Value vendor = measured<double>("solve_error", {{"n", 301}}, device);
  const Value own = measured<double>("solve_error", {{"n", 301}}, device.without_vendor());
  EXPECT_LT(std::max(vendor["error"].as<double>(), own["error"].as<double>()), allowed_error);
  EXPECT_NEAR(vendor["condition"].as<double>() / own["condition"].as<double>(), 1, 1e-6);
}

void expect_cases_hold(const Device& device) {
  const std::filesystem::path path = source_path("tests/linalg/library_cases.tdl");
  expect_tests_hold(Program::load(path), text_of(path), device);
}

void expect_eigenvectors_accurate(const Device& device) {
  for (const std::int64_t period : {131, 9})
    expect_accurate<float>("eigen_error", {{"n", 131}, {"period", period}}, device);
}

const bool library_tests_are_added =
    add_device_tests("Linalg", "CasesHold", expect_cases_hold, {"ref"}) &&
    add_device_tests("Linalg", "SmallF32", expect_small_ones_accurate<float>, {"ref", "cuda"}) &&
    add_device_tests("Linalg", "SmallF64", expect_small_ones_accurate<double>, {"ref", "cuda"}) &&
    add_device_tests("Linalg", "VendorF32", expect_vendor_accurate<float>, {"cpu:avx2", "cuda"}) &&
    add_device_tests("Linalg", "VendorF64", expect_vendor_accurate<double>, {"cpu:avx2", "cuda"}) &&
    add_device_tests("Linalg", "LargeSolution", expect_large_solution_accurate,
                     {"cpu:avx2", "cuda"}) &&
    add_device_tests("Linalg", "Eigenvectors", expect_eigenvectors_accurate,
                     {"cpu:avx2", "opencl", "cuda"});

}  // namespace
}  // namespace treadle::testing
