// lib/fft.tdl, against FFTW in double precision.
#include <fftw3.h>

#include <complex>

#include "algorithms/samples.hpp"

namespace treadle::testing {
namespace {

using Complex = std::complex<double>;
using Signal = std::vector<Complex>;

const Program& fft_program() {
  static const Program compiled = Program::compile(R"(
      import fft;

      pub fn middle(x: [total]c32, m: i64, n: i64, k: i64) -> [m, n, k]c32 {
          return fft.forward_axis(reshape(x, m, n, k));
      }

      pub fn volume(x: [total]c64, m: i64, n: i64, k: i64) -> [m, n, k]c64 {
          return fft.inverse_3d(reshape(x, m, n, k));
      }

      pub fn real(x: [total]c32, m: i64, n: i64, k: i64) -> ([m, _, k]c32, [m, n, k]f32) {
          let half = fft.forward_real_axis(reshape(x.re, m, n, k));
          return (half, fft.inverse_real_axis(half, n));
      }

      pub fn teams(x: [total]c32, m: i64, n: i64, k: i64) -> ([m, 32, 33]c32, [m * n, k]c32) {
          var planes = reshape(x, m, 32, 33);
          parallel p in 0..m {
              var plane = planes[p];
              fft.forward_2d_in_team(plane);
              planes[p] = plane;
          }
          var rows = reshape(x, m * n, k);
          parallel r in 0..m * n {
              fft.inverse_in_team(rows[r]);
          }
          return (planes, rows);
      })",
                                                   "transforms.tdl");
  return compiled;
}

/// Exact in either precision.
Signal noise(const Shape& shape) {
  return samples(shape[0] * shape[1] * shape[2], [](std::uint64_t bits) {
    return Complex(std::int16_t(bits), std::int16_t(bits >> 16));
  });
}

Signal by_fftw(Signal x, const Shape& shape, const std::vector<int>& axes, int sign) {
  if (x.empty()) return x;
  const Shape strides{shape[1] * shape[2], shape[2], 1};
  std::vector<fftw_iodim64> transformed;
  std::vector<fftw_iodim64> others;
  double count = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_chosen = std::ranges::count(axes, axis) > 0;
    (is_chosen ? transformed : others).push_back({shape[axis], strides[axis], strides[axis]});
    if (is_chosen && sign == FFTW_BACKWARD) count *= double(shape[axis]);
  }
  auto* const data = reinterpret_cast<fftw_complex*>(x.data());
  fftw_plan plan =
      fftw_plan_guru64_dft(int(transformed.size()), transformed.data(), int(others.size()),
                           others.data(), data, data, sign, FFTW_ESTIMATE);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
  for (Complex& z : x) z /= count;
  return x;
}

template <class Real>
Value by_treadle(const std::string& name, const Signal& x, const Shape& shape,
                 const Device& device) {
  const std::vector<std::complex<Real>> given(x.begin(), x.end());
  return call(fft_program(), name,
              {{"x", Value::array(given)},
               {"m", Value::of(shape[0])},
               {"n", Value::of(shape[1])},
               {"k", Value::of(shape[2])}},
              device);
}

/// The root mean square of the error is held to 5 epsilons of that of the result.
template <class T>
void expect_close(const Value& result, const Signal& wanted) {
  const std::span<const T> got = result.elements<T>();
  ASSERT_EQ(got.size(), wanted.size());
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    error += std::norm(Complex(got[i]) - wanted[i]);
    size += std::norm(wanted[i]);
  }
  const double epsilon = std::numeric_limits<decltype(std::real(T()))>::epsilon();
  EXPECT_LE(std::sqrt(error), 5 * epsilon * std::sqrt(size));
}

TEST_ON_DEVICES(Fft, EveryKindOfLengthAlongEveryAxis) {
  std::vector<Shape> shapes{{0, 4, 1}, {2, 4, 0}, {1, 1024, 1}, {17, 67, 1}, {2, 67, 3}};
  for (const std::int64_t n : {0, 1, 2, 3, 4, 8, 13, 16, 24, 32, 61, 64, 105, 128})
    shapes.insert(shapes.end(), {{19, n, 1}, {1, n, 18}});
  if (!is_interpreter(device)) {
    for (const std::int64_t n : {256, 512, 1000, 1024, 2048, 4096, 4099, 8192, 61 * 59 * 2})
      shapes.insert(shapes.end(), {{17, n, 1}, {2, n, 17}, {1, n, 1}});
    shapes.insert(shapes.end(), {{1, 1 << 20, 1}, {1, 1'000'003, 1}, {1, 1920 * 540, 1}});
  }
  for (const Shape& shape : shapes) {
    SCOPED_TRACE(::testing::PrintToString(shape));
    const Signal x = noise(shape);
    expect_close<std::complex<float>>(by_treadle<float>("middle", x, shape, device),
                                      by_fftw(x, shape, {1}, FFTW_FORWARD));
  }
}

TEST_ON_DEVICES(Fft, InverseVolumesInDoublePrecision) {
  std::vector<Shape> shapes{{1, 1, 1}, {3, 0, 2}, {5, 16, 18}, {2, 3, 67}, {67, 1, 32}};
  if (!is_interpreter(device)) shapes.insert(shapes.end(), {{1, 17, 4096}, {2, 1024, 48}});
  for (const Shape& shape : shapes) {
    SCOPED_TRACE(::testing::PrintToString(shape));
    const Signal x = noise(shape);
    expect_close<Complex>(by_treadle<double>("volume", x, shape, device),
                          by_fftw(x, shape, {0, 1, 2}, FFTW_BACKWARD));
  }
}

TEST_ON_DEVICES(Fft, RealNumbersThereAndBack) {
  std::vector<Shape> shapes;
  for (const std::int64_t n : {1, 2, 3, 4, 6, 17, 64, 67, 134})
    shapes.insert(shapes.end(), {{3, n, 1}, {2, n, 5}});
  if (!is_interpreter(device)) shapes.push_back({1, 1 << 20, 1});
  for (const Shape& shape : shapes) {
    SCOPED_TRACE(::testing::PrintToString(shape));
    Signal x = noise(shape);
    for (Complex& z : x) z.imag(0);
    const Signal whole = by_fftw(x, shape, {1}, FFTW_FORWARD);
    Signal half;
    for (std::int64_t i = 0; i < std::ssize(whole); ++i) {
      if (i / shape[2] % shape[1] <= shape[1] / 2) half.push_back(whole[i]);
    }
    const Value got = by_treadle<float>("real", x, shape, device);
    expect_close<std::complex<float>>(got.fields()[0], half);
    expect_close<float>(got.fields()[1], x);
  }
  expect_close<std::complex<float>>(by_treadle<float>("real", {}, {2, 0, 1}, device).fields()[0],
                                    Signal(2));
}

TEST_ON_DEVICES(Fft, InsideTeams) {
  for (const std::int64_t k : {1, 2, 11, 32, 96, 1056}) {
    SCOPED_TRACE(k);
    const Shape shape{3, 1056 / k, k};
    const Signal x = noise(shape);
    const Value got = by_treadle<float>("teams", x, shape, device);
    expect_close<std::complex<float>>(got.fields()[0],
                                      by_fftw(x, {3, 32, 33}, {1, 2}, FFTW_FORWARD));
    expect_close<std::complex<float>>(got.fields()[1], by_fftw(x, shape, {2}, FFTW_BACKWARD));
  }
}

}  // namespace
}  // namespace treadle::testing
