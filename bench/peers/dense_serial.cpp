// The plain loops that one would write first, in f32. It answers as ../time_dense.cpp does.
#include <algorithm>
#include <cmath>
#include <ctime>
#include <iostream>
#include <random>
#include <string>
#include <vector>

namespace {

using Matrix = std::vector<float>;
using Index = std::size_t;

Matrix operand(Index n, unsigned seed) {
  std::minstd_rand bits(seed);
  std::uniform_real_distribution<float> noise(-1, 1);
  Matrix a(n * n);
  for (float& element : a) element = noise(bits);
  for (Index i = 0; i < n; ++i) a[i * n + (i + n / 3) % n] += 2 * std::sqrt(static_cast<float>(n));
  return a;
}

/// Gauss-Jordan elimination with partial pivoting.
void invert(Index n, Matrix a, Matrix& x) {
  std::fill(x.begin(), x.end(), 0);
  for (Index i = 0; i < n; ++i) x[i * n + i] = 1;
  for (Index j = 0; j < n; ++j) {
    Index best = j;
    for (Index i = j; i < n; ++i)
      best = std::abs(a[i * n + j]) > std::abs(a[best * n + j]) ? i : best;
    const float pivot = a[best * n + j];
    for (Index k = 0; k < n; ++k) {
      std::swap(a[j * n + k], a[best * n + k]);
      std::swap(x[j * n + k], x[best * n + k]);
      a[j * n + k] /= pivot;
      x[j * n + k] /= pivot;
    }
    for (Index i = 0; i < n; ++i) {
      if (i == j) continue;
      const float ratio = a[i * n + j];
      for (Index k = j; k < n; ++k) a[i * n + k] -= ratio * a[j * n + k];
      for (Index k = 0; k < n; ++k) x[i * n + k] -= ratio * x[j * n + k];
    }
  }
}

void compute(const std::string& operation, Index n, const Matrix& a, const Matrix& b, Matrix& c) {
  if (operation == "add") {
    for (Index i = 0; i < n * n; ++i) c[i] = a[i] + b[i];
  } else if (operation == "scale") {
    for (Index i = 0; i < n * n; ++i) c[i] = a[i] * 2.5F;
  } else if (operation == "transpose") {
    for (Index i = 0; i < n; ++i)
      for (Index j = 0; j < n; ++j) c[i * n + j] = a[j * n + i];
  } else if (operation == "product") {
    std::fill(c.begin(), c.end(), 0);
    for (Index i = 0; i < n; ++i)
      for (Index p = 0; p < n; ++p)
        for (Index j = 0; j < n; ++j) c[i * n + j] += a[i * n + p] * b[p * n + j];
  } else {
    invert(n, a, c);
  }
}

/// Checks one element, which also keeps the compiler from dropping the work.
bool is_right(const std::string& operation, Index n, const Matrix& a, const Matrix& b,
              const Matrix& c) {
  if (operation == "add") return c[1] == a[1] + b[1];
  if (operation == "scale") return c[1] == a[1] * 2.5F;
  if (operation == "transpose") return c[1] == a[n];
  double total = 0;
  for (Index p = 0; p < n; ++p) total += a[p] * (operation == "product" ? b : c)[p * n];
  return std::abs(total - (operation == "product" ? c[0] : 1)) < 1e-3;
}

}  // namespace

int main() {
  std::string operation;
  std::string unused;
  for (Index n = 0; std::cin >> operation >> unused >> n >> unused;) {
    const Matrix a = operand(n, 1);
    const Matrix b = operand(n, 2);
    Matrix c(n * n);
    double best = INFINITY;
    for (double total = 0; total < 0.5;) {
      const std::clock_t start = std::clock();
      compute(operation, n, a, b, c);
      const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
      best = std::min(best, seconds);
      total += seconds;
    }
    if (!is_right(operation, n, a, b, c)) return 1;
    std::cout << best << '\n' << std::flush;
  }
}
