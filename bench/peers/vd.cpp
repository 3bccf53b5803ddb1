// HFC and NWHFC in plain loops, for bench/applications/vd.py.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace {

using Numbers = std::vector<double>;

/// Householder's reflections, and then implicit QL sweeps.
Numbers eigenvalues(Numbers a, int n) {
  Numbers d(n), e(n), v(n), w(n);
  for (int k = 0; k < n; ++k) {
    d[k] = a[k * n + k];
    double squares = 0;
    for (int j = k + 1; j < n; ++j) squares += a[k * n + j] * a[k * n + j];
    if (squares == 0) continue;
    std::copy_n(&a[k * n], n, v.begin());
    e[k] = -std::copysign(std::sqrt(squares), v[k + 1]);
    const double half = squares - e[k] * v[k + 1];
    v[k + 1] -= e[k];
    std::fill(w.begin(), w.end(), 0);
    for (int i = k + 1; i < n; ++i) {
      const double weight = v[i] / half;
      for (int j = k + 1; j < n; ++j) w[j] += a[i * n + j] * weight;
    }
    double overlap = 0;
    for (int j = k + 1; j < n; ++j) overlap += w[j] * v[j];
    for (int j = k + 1; j < n; ++j) w[j] -= overlap / (2 * half) * v[j];
    for (int i = k + 1; i < n; ++i) {
      for (int j = k + 1; j < n; ++j) a[i * n + j] -= v[i] * w[j] + w[i] * v[j];
    }
  }
  for (int first = 0; first < n - 1;) {
    int last = first;
    while (last < n - 1 && std::abs(e[last]) > 2e-16 * (std::abs(d[last]) + std::abs(d[last + 1])))
      ++last;
    if (last == first) {
      ++first;
      continue;
    }
    const double gap = (d[first + 1] - d[first]) / (2 * e[first]);
    double kept = d[last] - d[first] + e[first] / (gap + std::copysign(std::hypot(gap, 1), gap));
    double cosine = 1, sine = 1, moved = 0;
    for (int i = last - 1; i >= first; --i) {
      const double bulge = sine * e[i], coupling = cosine * e[i], below = d[i + 1] - moved;
      e[i + 1] = std::sqrt(bulge * bulge + kept * kept);
      cosine = kept / e[i + 1];
      sine = bulge / e[i + 1];
      const double mixed = (d[i] - below) * sine + 2 * cosine * coupling;
      moved = sine * mixed;
      d[i + 1] = below + moved;
      kept = cosine * mixed - coupling;
    }
    d[first] -= moved;
    e[first] = kept;
    e[last] = 0;
  }
  std::sort(d.begin(), d.end());
  return d;
}

Numbers inverse(Numbers a, int n) {
  for (int k = 0; k < n; ++k) {
    const double pivot = a[k * n + k];
    a[k * n + k] = 1;
    for (int j = 0; j < n; ++j) a[k * n + j] /= pivot;
    for (int i = 0; i < n; ++i) {
      if (i == k) continue;
      const double factor = a[i * n + k];
      a[i * n + k] = 0;
      for (int j = 0; j < n; ++j) a[i * n + j] -= factor * a[k * n + j];
    }
  }
  return a;
}

}  // namespace

extern "C" void count(std::int64_t* counts, const std::int16_t* cube, std::int64_t pixels,
                      std::int64_t bands, const double* false_alarms, std::int64_t rates) {
  const int n = static_cast<int>(bands);
  const auto size = static_cast<double>(pixels);
  Numbers mean(n), centred(n), covariance(n * bands);
  for (std::int64_t p = 0; p < pixels; ++p) {
    for (int i = 0; i < n; ++i) mean[i] += cube[p * n + i];
  }
  for (double& each : mean) each /= size;
  for (std::int64_t p = 0; p < pixels; ++p) {
    for (int i = 0; i < n; ++i) centred[i] = cube[p * n + i] - mean[i];
    for (int i = 0; i < n; ++i) {
      const double own = centred[i];
      for (int j = 0; j <= i; ++j) covariance[i * n + j] += own * centred[j];
    }
  }
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) covariance[j * n + i] = covariance[i * n + j] /= size;
  }
  const Numbers precision = inverse(covariance, n);
  std::fill_n(counts, 2 * rates, 0);
  for (int method = 0; method < 2; ++method) {
    Numbers k = covariance, r = covariance;
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) {
        const double scale =
            method == 0 ? 1 : std::sqrt(precision[i * n + i] * precision[j * n + j]);
        k[i * n + j] *= scale;
        r[i * n + j] = k[i * n + j] + mean[i] * mean[j] * scale;
      }
    }
    k = eigenvalues(k, n);
    r = eigenvalues(r, n);
    for (int l = 0; l < n; ++l) {
      const double chance =
          std::erfc((r[l] - k[l]) * std::sqrt(size) / (2 * std::hypot(r[l], k[l]))) / 2;
      for (int i = 0; i < rates; ++i) counts[method * rates + i] += chance < false_alarms[i];
    }
  }
}
