// The maths functions under test: their references, their inputs and how errors are measured.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "treadle/program.hpp"

namespace treadle::testing {

struct MathsFunction {
  std::string name;
  long double (*precise)(long double, long double);
  double (*quick)(double, double);  ///< precise enough for f32
  double low;                       ///< where most of its inputs lie
  double high;
  bool is_binary = false;
};

const std::vector<MathsFunction>& maths_functions();

/// The bound, in ULP, that the library's comment on the function states.
double stated_bound(const std::string& name, Scalar type);

template <class T>
struct Inputs {
  std::vector<T> x;
  std::vector<T> y;
};

/// Every special value (every pair, for two arguments) and then `count` seeded samples.
template <class T>
Inputs<T> inputs_for(const MathsFunction& function, int count, unsigned seed = 1);

/// Applies the function in a `parallel`. All the functions of one type share a kernel.
template <class T>
std::vector<T> results_of(const MathsFunction& function, const Inputs<T>& inputs,
                          const Device& device);

/// The distance in units of the last place. It is infinite for a wrong NaN or a wrong sign.
template <class T, class Wide>
double ulp_error(T value, Wide exact) {
  using Limits = std::numeric_limits<T>;
  constexpr double wrong = std::numeric_limits<double>::infinity();
  if (std::isnan(value) || std::isnan(exact)) {
    return std::isnan(value) == std::isnan(exact) ? 0 : wrong;
  }
  if (std::signbit(value) != std::signbit(exact)) return wrong;
  if (value == static_cast<T>(exact) && (std::isinf(value) || value == 0)) return 0;
  if (std::isinf(exact) || exact == 0) return wrong;
  // Infinity stands for the number after the largest.
  const Wide magnitude =
      std::isinf(value) ? std::ldexp(Wide{1}, Limits::max_exponent) : std::abs(value);
  const int exponent = std::max(std::ilogb(exact) + 1, Limits::min_exponent);
  return static_cast<double>(
      std::ldexp(std::abs(magnitude - std::abs(exact)), Limits::digits - exponent));
}

}  // namespace treadle::testing
