#include "library/functions.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <numbers>
#include <random>

#include "support/files.hpp"

namespace treadle::testing {
namespace {

/// By Newton's method on the C library's erf, or near the ends on the logarithm of its erfc.
template <class T>
T inverse_erf(T x, T) {
  const T a = std::abs(x);
  if (!(a < 1)) return a == 1 ? x * std::numeric_limits<T>::infinity() : std::nan("");
  T root = a < 0.5 ? a : std::sqrt(-std::log(1 - a));
  for (int i = 0; i < 7; ++i) {
    const T slope = 2 * std::numbers::inv_sqrtpi_v<T> * std::exp(-root * root);
    const T tail = a < 0.5 ? 0 : std::erfc(root);
    root += (a < 0.5 ? a - std::erf(root) : tail * std::log(tail / (1 - a))) / slope;
  }
  return std::copysign(root, x);
}

template <class T>
T copied_sign(T x, T y) {
  return std::copysign(x, std::isnan(y) ? 1 : y);
}

template <class T>
std::vector<T> special_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values;
  for (const T magnitude : std::initializer_list<T>{0,
                                                    Limits::denorm_min(),
                                                    2 * Limits::denorm_min(),
                                                    3 * Limits::denorm_min(),
                                                    Limits::min() - Limits::denorm_min(),
                                                    Limits::min(),
                                                    Limits::epsilon(),
                                                    0.5,
                                                    1 - Limits::epsilon() / 2,
                                                    1,
                                                    1 + Limits::epsilon(),
                                                    1.5,
                                                    2,
                                                    3,
                                                    2 / Limits::epsilon() - 1,
                                                    2 / Limits::epsilon(),
                                                    Limits::max() / 2,
                                                    Limits::max(),
                                                    Limits::infinity(),
                                                    Limits::quiet_NaN()}) {
    values.insert(values.end(), {magnitude, -magnitude});
  }
  return values;
}

/// Where a function changes its method, overflows or underflows, or has a zero or a pole.
template <class T>
std::vector<T> landmarks() {
  using Limits = std::numeric_limits<T>;
  const T overflow = std::log(Limits::max());
  constexpr T ln2 = std::numbers::ln2_v<T>;
  // The nearest that any number of the type comes to a multiple of pi/2.
  const double nearest = sizeof(T) == 4 ? 0x1.f37c8ap+95 : 0x1.6ac5b262ca1ffp+849;
  std::vector<T> points{overflow, overflow + ln2, std::log(Limits::min()),
                        std::log(Limits::denorm_min()), ln2 / 2};
  for (const double point :
       {0.5, 0.625, 0.70710678, 1.0, 1.0, 1.0, 1.41421356, 0.9966253, 0.99999994373, 10.0, 27.2,
        128.0, 150.0, 1024.0, 1075.0, 131072.0, 1e12, 1e17, nearest}) {
    points.push_back(static_cast<T>(point));
  }
  return points;
}

template <class T>
class Sampler {
 public:
  explicit Sampler(unsigned seed) : engine_(seed) {}

  double between(double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(engine_() >> 11), -53);
  }

  T next(const MathsFunction& function) {
    using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    const T sign = engine_() % 2 == 0 ? 1 : -1;
    switch (engine_() % 8) {
      case 0: {
        // C does not define the functions on signalling NaNs.
        const T any = std::bit_cast<T>(static_cast<Word>(engine_()));
        return std::isnan(any) ? any + any : any;
      }
      case 1: return sign * static_cast<T>(std::exp2(between(-40, 60)));
      case 2: return sign * near(landmarks_[engine_() % landmarks_.size()]);
      case 3:
        return sign *
               near(std::round(std::exp2(between(0, 42))) * std::numbers::pi_v<long double> / 2);
      case 4: return static_cast<T>(between(-2, 2));
      default: return static_cast<T>(between(function.low, function.high));
    }
  }

 private:
  T near(long double point) {
    const double distance = std::exp2(between(-std::numeric_limits<T>::digits - 8, -2));
    return static_cast<T>(point * (1 + static_cast<long double>(distance * between(-1, 1))));
  }

  std::mt19937_64 engine_;
  std::vector<T> landmarks_ = landmarks<T>();
};

Program every_function() {
  std::string text = R"(
      pub fn apply<T>(which: i32, x: [n]T, y: [n]T) -> [n]T {
          var out: [n]T;
          parallel i in 0..n {)";
  int number = 0;
  for (const MathsFunction& function : maths_functions()) {
    text += fmt::format("if which == {} {{ out[i] = {}(x[i]{}); }}\n", number++, function.name,
                        function.is_binary ? ", y[i]" : "");
  }
  return Program::compile(text + "} return out; }", "every_function.tdl");
}

}  // namespace

// clang-format off
#define UNARY(name) #name, [](long double x, long double) { return std::name(x); }, \
                           [](double x, double) { return std::name(x); }
#define BINARY(name) #name, [](long double x, long double y) { return std::name(x, y); }, \
                            [](double x, double y) { return std::name(x, y); }

const std::vector<MathsFunction>& maths_functions() {
  static const std::vector<MathsFunction> functions{
      {UNARY(exp), -110, 110},
      {UNARY(exp2), -160, 160},
      {UNARY(expm1), -3, 3},
      {UNARY(log), 0, 4},
      {UNARY(log2), 0, 4},
      {UNARY(log10), 0, 4},
      {UNARY(log1p), -1, 2},
      {BINARY(pow), 0, 3, true},
      {UNARY(cbrt), -10, 10},
      {BINARY(hypot), -2, 2, true},
      {UNARY(sin), -100, 100},
      {UNARY(cos), -100, 100},
      {UNARY(tan), -100, 100},
      {UNARY(asin), -1, 1},
      {UNARY(acos), -1, 1},
      {UNARY(atan), -4, 4},
      {BINARY(atan2), -3, 3, true},
      {UNARY(sinh), -10, 10},
      {UNARY(cosh), -10, 10},
      {UNARY(tanh), -4, 4},
      {UNARY(asinh), -2, 2},
      {UNARY(acosh), 1, 2},
      {UNARY(atanh), -1, 1},
      {UNARY(erf), -6, 6},
      {UNARY(erfc), -2, 28},
      {"erfinv", inverse_erf<long double>, inverse_erf<double>, -1, 1},
      {"copysign", copied_sign<long double>, copied_sign<double>, -1, 1, true}};
  return functions;
}
// clang-format on

double stated_bound(const std::string& name, Scalar type) {
  static const std::array libraries{Program::load(source_path("lib/math32.tdl")),
                                    Program::load(source_path("lib/math64.tdl"))};
  const std::string& comment = libraries[type == Scalar::f64].function(name).documentation;
  const std::string word = "within ";
  const std::size_t at = comment.find(word);
  return at == std::string::npos ? 0 : std::stod(comment.substr(at + word.size()));
}

template <class T>
Inputs<T> inputs_for(const MathsFunction& function, int count, unsigned seed) {
  Inputs<T> inputs;
  const auto add = [&](T x, T y) {
    inputs.x.push_back(x);
    inputs.y.push_back(y);
  };
  for (const T x : special_values<T>()) {
    for (const T y : function.is_binary ? special_values<T>() : std::vector<T>{0}) add(x, y);
  }
  for (const T x : landmarks<T>()) add(x, x);
  Sampler<T> sampler(seed);
  const double reach = 1.2 * std::numeric_limits<T>::max_exponent;
  for (int i = 0; i < count; ++i) {
    const T x = sampler.next(function);
    if (!function.is_binary || i % 4 == 0) {
      add(x, function.is_binary ? sampler.next(function) : 0);
    } else if (function.name == "pow") {
      // The results then spread over the whole range, where errors of the logarithm count most.
      const auto y = static_cast<T>(sampler.between(-reach, reach) / std::log2(std::abs(x)));
      add(x, x < 0 ? std::round(y) : y);
    } else {
      add(x, x * static_cast<T>(sampler.between(-3, 3)));
    }
  }
  return inputs;
}

template <class T>
std::vector<T> results_of(const MathsFunction& function, const Inputs<T>& inputs,
                          const Device& device) {
  static const Program program = every_function();
  const auto which = static_cast<std::int32_t>(&function - maths_functions().data());
  Arguments arguments{
      {"which", Value::of(which)}, {"x", Value::array(inputs.x)}, {"y", Value::array(inputs.y)}};
  const Value result = program.call("apply", arguments, device);
  return {result.elements<T>().begin(), result.elements<T>().end()};
}

template Inputs<float> inputs_for(const MathsFunction&, int, unsigned);
template Inputs<double> inputs_for(const MathsFunction&, int, unsigned);
template std::vector<float> results_of(const MathsFunction&, const Inputs<float>&, const Device&);
template std::vector<double> results_of(const MathsFunction&, const Inputs<double>&, const Device&);

}  // namespace treadle::testing
