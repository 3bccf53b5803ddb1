// The search and the refinement of apps/dic as plain serial loops, with no mask.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

namespace {

constexpr int radius = 16;
constexpr int side = 2 * radius + 1;
constexpr int window = 32;

struct Picture {
  const float* levels;
  int width;
  float at(int y, int x) const { return levels[y * width + x]; }
};

struct Complex {
  float re;
  float im;
};

Complex times(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

using Line = std::array<Complex, window>;
using Plane = std::array<Line, window>;

void transform(Line& x, const Line& roots) {
  for (int i = 1, j = 0; i < window; ++i) {
    int bit = window / 2;
    for (; (j & bit) != 0; bit /= 2) j ^= bit;
    j ^= bit;
    if (i < j) std::swap(x[i], x[j]);
  }
  for (int half = 1, stride = window / 2; half < window; half *= 2, stride /= 2) {
    for (int first = 0; first < window; first += 2 * half) {
      for (int k = 0; k < half; ++k) {
        const Complex a = x[first + k];
        const Complex b = times(x[first + k + half], roots[k * stride]);
        x[first + k] = {a.re + b.re, a.im + b.im};
        x[first + k + half] = {a.re - b.re, a.im - b.im};
      }
    }
  }
}

/// It leaves the result transposed.
void transform(Plane& z, const Line& roots) {
  for (Line& line : z) transform(line, roots);
  for (int j = 0; j < window; ++j) {
    for (int i = 0; i < j; ++i) std::swap(z[j][i], z[i][j]);
  }
  for (Line& line : z) transform(line, roots);
}

std::array<int, 2> whole_shift(Picture reference, Picture target, int x, int y, const Line& roots) {
  constexpr int half = window / 2;
  Plane z;
  for (int j = 0; j < window; ++j) {
    for (int i = 0; i < window; ++i) {
      z[j][i] = {reference.at(y + half - 1 - j, x + half - 1 - i),
                 target.at(y - half + j, x - half + i)};
    }
  }
  transform(z, roots);
  z[0][0] = {};  // takes the means off
  for (Line& line : z) {
    for (Complex& each : line) each = times(each, each);
  }
  transform(z, roots);
  int row = 0, column = 0;
  for (int j = 0; j < window; ++j) {
    for (int i = 0; i < window; ++i) {
      if (z[j][i].im > z[row][column].im) row = j, column = i;
    }
  }
  return {((half - column) & (window - 1)) + 1 - half, ((half - row) & (window - 1)) + 1 - half};
}

std::array<float, 4> weights(float t) {
  constexpr float k = 1.0F / 336;
  return {((-144 * k * t + 342 * k) * t - 198 * k) * t,
          ((384 * k * t - 702 * k) * t - 18 * k) * t + 1,
          ((-384 * k * t + 450 * k) * t + 270 * k) * t, ((144 * k * t - 90 * k) * t - 54 * k) * t};
}

float interpolate(Picture picture, float y, float x) {
  const int row = static_cast<int>(y), column = static_cast<int>(x);
  const std::array<float, 4> down = weights(y - row), across = weights(x - column);
  float total = 0;
  for (int j = 0; j < 4; ++j) {
    float line = 0;
    for (int i = 0; i < 4; ++i) line += across[i] * picture.at(row + j - 1, column + i - 1);
    total += down[j] * line;
  }
  return total;
}

using Subset = std::array<float, side * side>;
using Six = std::array<float, 6>;

/// Takes the mean off, and gives the norm.
float centre(Subset& levels) {
  float total = 0, squares = 0;
  for (const float level : levels) total += level;
  for (float& level : levels) {
    level -= total / (side * side);
    squares += level * level;
  }
  return std::sqrt(squares);
}

Six solve(std::array<Six, 6> a, Six b) {
  for (int k = 0; k < 6; ++k) {
    for (int i = k + 1; i < 6; ++i) {
      const float multiple = a[k][i] / a[k][k];
      for (int j = i; j < 6; ++j) a[i][j] -= multiple * a[k][j];
      b[i] -= multiple * b[k];
    }
  }
  for (int k = 5; k >= 0; --k) {
    for (int j = k + 1; j < 6; ++j) b[k] -= a[k][j] * b[j];
    b[k] /= a[k][k];
  }
  return b;
}

/// `p` is the matrix [a b; c d] and the shift, as {shift x, a, b, shift y, c, d}. Gives the
/// iterations.
int refine(Picture reference, Picture dx, Picture dy, Picture target, int x, int y, Six& p) {
  Subset f, g;
  std::array<Six, side * side> descents;
  std::array<Six, 6> hessian{};
  for (int j = -radius, k = 0; j <= radius; ++j) {
    for (int i = -radius; i <= radius; ++i, ++k) {
      const float fx = dx.at(y + j, x + i), fy = dy.at(y + j, x + i);
      const Six d = descents[k] = {fx, fx * i, fx * j, fy, fy * i, fy * j};
      f[k] = reference.at(y + j, x + i);
      for (int m = 0; m < 6; ++m) {
        for (int n = m; n < 6; ++n) hessian[m][n] += d[m] * d[n];
      }
    }
  }
  const float norm = centre(f);
  for (int iteration = 1;; ++iteration) {
    for (int j = -radius, k = 0; j <= radius; ++j) {
      for (int i = -radius; i <= radius; ++i, ++k) {
        g[k] = interpolate(target, y + p[3] + p[4] * i + p[5] * j, x + p[0] + p[1] * i + p[2] * j);
      }
    }
    const float gain = norm / centre(g);
    Six slope{};
    for (int k = 0; k < side * side; ++k) {
      for (int m = 0; m < 6; ++m) slope[m] += descents[k][m] * (gain * g[k] - f[k]);
    }
    const Six d = solve(hessian, slope);
    const float determinant = (1 + d[1]) * (1 + d[5]) - d[2] * d[4];
    for (const int row : {0, 3}) {
      const float a = (p[row + 1] * (1 + d[5]) - p[row + 2] * d[4]) / determinant;
      const float b = (p[row + 2] * (1 + d[1]) - p[row + 1] * d[2]) / determinant;
      p[row] -= a * d[0] + b * d[3];
      p[row + 1] = a;
      p[row + 2] = b;
    }
    const float turns = d[1] * d[1] + d[2] * d[2] + d[4] * d[4] + d[5] * d[5];
    if (d[0] * d[0] + d[3] * d[3] + radius * radius * turns < 1e-6F || iteration == 20) {
      return iteration;
    }
  }
}

}  // namespace

/// `out` gets u, v and the iterations of each point. No warped subset may leave the picture.
extern "C" void correlate(float* out, const float* first, const float* second, std::int64_t w,
                          std::int64_t margin, std::int64_t step, std::int64_t rows,
                          std::int64_t columns) {
  const int width = static_cast<int>(w);
  const int height = static_cast<int>(margin + (rows - 1) * step + radius + 1);
  const Picture reference{first, width}, target{second, width};
  std::vector<float> dx(height * w), dy(height * w);
  for (std::int64_t k = 2 * w; k < height * w; ++k) {
    dx[k] = (8 * (first[k + 1] - first[k - 1]) - (first[k + 2] - first[k - 2])) / 12;
    dy[k] = (8 * (first[k + w] - first[k - w]) - (first[k + 2 * w] - first[k - 2 * w])) / 12;
  }
  Line roots;
  for (int k = 0; k < window; ++k) {
    const float angle = -2 * std::numbers::pi_v<float> * k / window;
    roots[k] = {std::cos(angle), std::sin(angle)};
  }
  for (int point = 0; point < rows * columns; ++point) {
    const int x = margin + point % columns * step, y = margin + point / columns * step;
    const auto [u, v] = whole_shift(reference, target, x, y, roots);
    Six p{static_cast<float>(u), 1, 0, static_cast<float>(v), 0, 1};
    const int iterations =
        refine(reference, {dx.data(), width}, {dy.data(), width}, target, x, y, p);
    *out++ = p[0];
    *out++ = p[3];
    *out++ = static_cast<float>(iterations);
  }
}
