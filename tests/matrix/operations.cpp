// The exported code of `treadle matrix`, with and without vendor libraries.
#include "matrix/operations.hpp"

#include <cmath>
#include <random>

#include "support/devices.hpp"
#include "support/expectations.hpp"

namespace treadle::matrix {
namespace {

template <class T>
Value noise(std::int64_t rows, std::int64_t columns) {
  std::mt19937 bits(rows);
  Value matrix = Value::zeros(scalar_of<T>(), {rows, columns});
  for (T& element : matrix.mutable_elements<T>()) element = static_cast<T>(bits()) / 0x1p31F - 1;
  return matrix;
}

template <class T>
std::vector<double> times(const Value& matrix, const std::vector<double>& x) {
  std::vector<double> y(matrix.shape()[0]);
  const T* element = matrix.elements<T>().data();
  for (double& total : y) {
    for (const double factor : x) total += *element++ * factor;
  }
  return y;
}

std::vector<double> probe(std::int64_t length) {
  const Value column = noise<double>(length, 1);
  return {column.elements<double>().begin(), column.elements<double>().end()};
}

void expect_close(const std::vector<double>& got, const std::vector<double>& wanted, double error) {
  ASSERT_EQ(got.size(), wanted.size());
  for (std::size_t i = 0; i < got.size(); ++i) ASSERT_NEAR(got[i], wanted[i], error) << i;
}

template <class T>
void expect_product(const Device& device, std::int64_t side) {
  const Value a = noise<T>(side + 70, side + 19);
  const Value b = noise<T>(side + 19, side);
  const Answer product = compute("multiply", {{"a", a}, {"b", b}}, device);
  expect_close(times<T>(product.result, probe(side)), times<T>(a, times<T>(b, probe(side))),
               30.0 * static_cast<double>(side) * std::numeric_limits<T>::epsilon());
  EXPECT_TRUE(device.uses_vendor() || !product.used_vendor);
}

template <class T>
void expect_inverse(const Device& device, std::int64_t side) {
  const Value a = noise<T>(side, side);
  const Answer inverse = compute("inverse", {{"a", a}}, device);
  expect_close(times<T>(inverse.result, times<T>(a, probe(side))), probe(side),
               inverse.condition.value_or(0) * std::numeric_limits<T>::epsilon());
}

void expect_products_and_inverses(const Device& device) {
  // The larger is for a vendor's library. The portable code would take seconds over it.
  const std::int64_t side = device.name() == "cpu:portable" ? 101 : 1031;
  for (const Device& each : {device, device.without_vendor()}) {
    expect_product<float>(each, side);
    expect_product<double>(each, side);
    expect_inverse<float>(each, 301);
    expect_inverse<double>(each, 301);
  }
}

/// One row is the sum of two others, and rounding hides that from the pivots.
void expect_singular(const Device& device) {
  Value single = noise<float>(301, 301);
  const auto elements = single.mutable_elements<float>();
  // Few digits, so that the sum is exact.
  for (float& element : elements) element = std::round(element * 1000);
  for (int j = 0; j < 301; ++j) elements[j] = elements[301 + j] + elements[602 + j];
  Value wide = Value::zeros(Scalar::f64, single.shape());
  std::ranges::copy(elements, wide.mutable_elements<double>().begin());
  for (const Value& a : {single, wide}) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, "a: the matrix is singular", testing::error_of([&] {
                          compute("inverse", {{"a", a}}, device);
                        }));
  }
}

/// The interpreter and PoCL would take minutes.
const std::vector<std::string> quick_devices{"cpu:avx512", "cpu:avx2", "cpu:portable", "cuda"};
const bool are_added =
    testing::add_device_tests("Matrix", "ProductsAndInverses", expect_products_and_inverses,
                              quick_devices) &&
    testing::add_device_tests("Matrix", "Singular", expect_singular, quick_devices);

}  // namespace
}  // namespace treadle::matrix
