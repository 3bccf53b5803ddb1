// The pseudospectral time-domain method on a cube whose side is a power of two. Each line is copied
// out, with two components as one complex line, and goes through a radix-4 transform and back.
#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <vector>

namespace {

using Complex = std::complex<float>;
using std::numbers::pi;

// The library's product checks for infinities, which is slow.
Complex times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// Stockham's transform. The result is in `x`.
void transform(std::vector<Complex>& x, std::vector<Complex>& y,
               const std::vector<Complex>& roots) {
  const int total = static_cast<int>(x.size());
  int stride = 1;
  for (; 4 * stride <= total; stride *= 4, x.swap(y)) {
    const int quarter = total / 4;
    for (int p = 0; p < quarter; p += stride) {
      const Complex w1 = roots[p], w2 = roots[2 * p], w3 = roots[3 * p];
      for (int q = 0; q < stride; ++q) {
        const Complex a = x[p + q], b = x[p + q + quarter];
        const Complex c = x[p + q + 2 * quarter], d = x[p + q + 3 * quarter];
        const Complex turned{(b - d).imag(), -(b - d).real()};
        y[4 * p + q] = a + c + b + d;
        y[4 * p + q + stride] = times(w1, a - c + turned);
        y[4 * p + q + 2 * stride] = times(w2, a + c - b - d);
        y[4 * p + q + 3 * stride] = times(w3, a - c - turned);
      }
    }
  }
  for (int q = 0; q < stride && stride < total; ++q) {
    const Complex a = x[q], b = x[q + stride];
    x[q] = a + b;
    x[q + stride] = a - b;
  }
}

struct Solver {
  Solver(int side, int border, double courant, const float* keeps, const float* gains)
      : side(side),
        border(border),
        cells(side * side * side),
        keeps(keeps),
        gains(gains),
        fields(6 * cells),
        memory(2 * 3 * side * side * 2 * border),
        roots(side),
        line(side),
        spare(side) {
    for (int k = 0; k < side; ++k) {
      const double wave = 2 * pi * (2 * k < side ? k : k - side) / side;
      roots[k] = std::polar(1.0, -wave);
      factors[0].emplace_back(std::complex(0.0, wave * courant / side) *
                              std::polar(1.0, -wave / 2));
      factors[1].push_back(std::conj(factors[0].back()));
    }
    for (int field = 0; field < 2; ++field) {
      for (int layer = 0; layer < 2 * border; ++layer) {
        const double depth = std::abs(layer - border + field / 2.0) / border;
        fades[field].push_back(static_cast<float>(std::exp(-2.4 * courant * std::pow(depth, 3))));
      }
    }
  }

  void sweep(int field, int axis) {
    const int stride = axis == 0 ? side * side : axis == 1 ? side : 1;
    const int b = (axis + 1) % 3 * cells, c = (axis + 2) % 3 * cells;
    const float* source = &fields[3 * (1 - field) * cells];
    float* target = &fields[3 * field * cells];
    Complex* past = &memory[(3 * field + axis) * side * side * 2 * border];
    for (int number = 0; number < side * side; ++number, past += 2 * border) {
      const int first = number + number / stride * (side - 1) * stride;
      for (int e = 0; e < side; ++e)
        line[e] = {source[b + first + e * stride], source[c + first + e * stride]};
      transform(line, spare, roots);
      for (int k = 0; k < side; ++k) line[k] = std::conj(times(line[k], factors[field][k]));
      transform(line, spare, roots);
      for (int layer = 0; layer < 2 * border; ++layer) {
        Complex& slope = line[layer < border ? layer : side - 2 * border + layer];
        past[layer] = fades[field][layer] * (past[layer] + slope) - slope;
        slope += past[layer];
      }
      for (int e = 0; e < side; ++e) {
        const int i = b + first + e * stride, j = c + first + e * stride;
        if (field == 1) {
          target[i] += line[e].imag();
          target[j] += line[e].real();
        } else {
          // Each component decays in the first of its two sweeps.
          target[i] = (axis == 0 ? keeps[i] : 1) * target[i] + gains[i] * line[e].imag();
          target[j] = (axis < 2 ? keeps[j] : 1) * target[j] + gains[j] * line[e].real();
        }
      }
    }
  }

  int side, border, cells;
  const float* keeps;
  const float* gains;
  std::vector<float> fields;
  std::vector<Complex> memory, roots, line, spare, factors[2];
  std::vector<float> fades[2];
};

}  // namespace

/// `keeps` and `gains` are for each element of the electric field. The source adds `drives[step]`
/// times `weights` at `places`, and `trace` is the element `receiver`.
extern "C" void a_scan(float* trace, std::int64_t side, std::int64_t border, double courant,
                       const float* keeps, const float* gains, const std::int64_t* places,
                       const float* weights, std::int64_t taps, const float* drives,
                       std::int64_t steps, std::int64_t receiver) {
  Solver solver(static_cast<int>(side), static_cast<int>(border), courant, keeps, gains);
  for (std::int64_t step = 0; step < steps; ++step) {
    trace[step] = solver.fields[receiver];
    for (int field = 1; field >= 0; --field) {
      for (int axis = 0; axis < 3; ++axis) solver.sweep(field, axis);
    }
    for (std::int64_t tap = 0; tap < taps; ++tap)
      solver.fields[places[tap]] += gains[places[tap]] * weights[tap] * drives[step];
  }
}
