// What the tests of the dense kernels share: matrices, and plain references for them.
#pragma once

#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "support/devices.hpp"
#include "treadle/program.hpp"

namespace treadle::testing::dense {

using Size = std::int64_t;

/// The kernels take seconds to compile, so a test that a device adds little to names the others.
inline const std::vector<std::string> main_devices{"ref", "cpu:avx2", "cuda"};

inline bool is_interpreted(const Device& device) { return device.name() == "ref"; }

/// Numbers from -1 to 1.
template <class T>
Value random_array(const Shape& shape, unsigned seed = 1) {
  Value value = Value::zeros(scalar_of<T>(), shape);
  std::mt19937 bits(seed);
  std::uniform_real_distribution<T> uniform(-1, 1);
  for (T& element : value.mutable_elements<T>()) element = uniform(bits);
  return value;
}

template <class T>
Value array_of(const Shape& shape, const std::vector<T>& elements) {
  Value value = Value::zeros(scalar_of<T>(), shape);
  std::ranges::copy(elements, value.mutable_elements<T>().begin());
  return value;
}

/// A matrix, or one of a stack.
template <class T>
struct Matrix {
  explicit Matrix(const Value& value, Size index = 0)
      : rows(value.shape()[value.shape().size() - 2]), columns(value.shape().back()) {
    const auto own = value.elements<T>().subspan(index * rows * columns, rows * columns);
    elements.assign(own.begin(), own.end());
  }

  T& operator()(Size row, Size column) { return elements[row * columns + column]; }
  T operator()(Size row, Size column) const { return elements[row * columns + column]; }

  Size rows;
  Size columns;
  std::vector<T> elements;
};

template <class T>
Matrix<T> identity_matrix(Size n) {
  Matrix<T> identity(Value::zeros(scalar_of<T>(), {n, n}));
  for (Size i = 0; i < n; ++i) identity(i, i) = 1;
  return identity;
}

/// The textbook's elimination, whose operations the blocked forms only reorder among elements.
template <class T>
std::vector<std::int32_t> factor_plainly(Matrix<T>& a) {
  std::vector<std::int32_t> pivots;
  for (Size j = 0; j < std::min(a.rows, a.columns); ++j) {
    Size chosen = j;
    for (Size i = j; i < a.rows; ++i) {
      if (std::abs(a(i, j)) > std::abs(a(chosen, j))) chosen = i;
    }
    pivots.push_back(static_cast<std::int32_t>(chosen));
    for (Size k = 0; k < a.columns; ++k) std::swap(a(j, k), a(chosen, k));
    for (Size i = j + 1; i < a.rows; ++i) {
      if (a(j, j) != 0) a(i, j) /= a(j, j);
      for (Size k = j + 1; k < a.columns; ++k) a(i, k) = std::fma(-a(i, j), a(j, k), a(i, k));
    }
  }
  return pivots;
}

/// Whether `a x` is within `slack` epsilons of `b`, relative to the largest sum of sizes in it.
template <class T>
::testing::AssertionResult multiplies_to(const Matrix<T>& a, const Matrix<T>& x, const Matrix<T>& b,
                                         double slack) {
  if (x.rows != a.columns || b.rows != a.rows || b.columns != x.columns)
    return ::testing::AssertionFailure() << "the shapes differ";
  long double worst = 0;
  long double scale = 0;
  for (Size i = 0; i < b.rows; ++i) {
    for (Size j = 0; j < b.columns; ++j) {
      long double rest = b(i, j);
      long double sizes = 0;
      for (Size p = 0; p < a.columns; ++p) {
        const long double term = static_cast<long double>(a(i, p)) * x(p, j);
        rest -= term;
        sizes += std::abs(term);
      }
      if (!std::isfinite(rest)) return ::testing::AssertionFailure() << i << ", " << j << " is NaN";
      worst = std::max(worst, std::abs(rest));
      scale = std::max(scale, sizes);
    }
  }
  const long double rounding = scale * std::numeric_limits<T>::epsilon();
  if (worst <= slack * rounding) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "it is off by " << worst / rounding << " epsilons";
}

inline Value result_of(const Program& program, const std::string& name, Arguments arguments,
                       const Device& device) {
  return program.call(name, arguments, device);
}

/// The message with which the call fails, or nothing.
inline std::string failure_of(const Program& program, const std::string& name, Arguments arguments,
                              const Device& device) {
  try {
    program.call(name, arguments, device);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace treadle::testing::dense
