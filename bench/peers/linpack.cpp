// Blocked LU with partial pivoting and the back substitution, in plain serial C++.
#include <algorithm>
#include <cmath>
#include <cstdint>

namespace {

constexpr std::int64_t block = 64;
/// So many columns of a block's rows of U stay in the cache.
constexpr std::int64_t tile = 512;

void subtract_multiple(double* __restrict row, const double* __restrict other, double factor,
                       std::int64_t first, std::int64_t end) {
  for (std::int64_t j = first; j < end; ++j) row[j] -= factor * other[j];
}

}  // namespace

/// `a` is [A b], row by row, and is overwritten.
extern "C" void solve(double* x, double* a, std::int64_t n) {
  const auto row = [&](std::int64_t i) { return a + i * (n + 1); };
  for (std::int64_t first = 0; first < n; first += block) {
    const std::int64_t end = std::min(first + block, n);
    for (std::int64_t k = first; k < end; ++k) {
      std::int64_t pivot = k;
      for (std::int64_t i = k; i < n; ++i) {
        if (std::abs(row(i)[k]) > std::abs(row(pivot)[k])) pivot = i;
      }
      if (pivot != k) std::swap_ranges(row(k), row(k + 1), row(pivot));
      for (std::int64_t i = k + 1; i < n; ++i) {
        row(i)[k] /= row(k)[k];
        subtract_multiple(row(i), row(k), row(i)[k], k + 1, end);
      }
    }
    for (std::int64_t left = end; left <= n; left += tile) {
      for (std::int64_t i = first + 1; i < n; ++i) {
        for (std::int64_t k = first; k < std::min(i, end); ++k)
          subtract_multiple(row(i), row(k), row(i)[k], left, std::min(left + tile, n + 1));
      }
    }
  }
  for (std::int64_t i = n - 1; i >= 0; --i) {
    double rest = row(i)[n];
    for (std::int64_t j = i + 1; j < n; ++j) rest -= row(i)[j] * x[j];
    x[i] = rest / row(i)[i];
  }
}
