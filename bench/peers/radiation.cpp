// Monte Carlo radiation in a cube of grey gas with cold, black walls: each cell sends its share of
// the bundles, and each bundle walks from cell to cell.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

namespace {

/// xoshiro128+, as Treadle's `random`.
struct Generator {
  float uniform() {
    const std::uint32_t word = a + d;
    const std::uint32_t shifted = b << 9;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 11);
    return static_cast<float>(word >> 8) * 0x1p-24F;
  }

  std::uint32_t a = 0x243F6A88, b = 0x85A308D3, c = 0x13198A2E, d = 0x03707344;
};

/// The cell in which a bundle ends. Outside the gas the absorption is negative.
int follow(int cell, const float* absorption, const int (&strides)[3], float size, Generator& rng) {
  const float cosine = 1 - 2 * rng.uniform();
  const float sine = std::sqrt(1 - cosine * cosine);
  const float azimuth = 6.2831853F * rng.uniform();
  const float direction[3] = {sine * std::cos(azimuth), sine * std::sin(azimuth), cosine};
  float next[3];
  float pitch[3];
  int steps[3];
  for (int axis = 0; axis < 3; ++axis) {
    pitch[axis] = size / std::max(std::abs(direction[axis]), 1e-12F);
    next[axis] = rng.uniform() * pitch[axis];
    steps[axis] = direction[axis] > 0 ? strides[axis] : -strides[axis];
  }
  float depth = -std::log(1 - rng.uniform());
  for (float travelled = 0; absorption[cell] >= 0;) {
    const float face = std::min({next[0], next[1], next[2]});
    depth -= absorption[cell] * (face - travelled);
    if (depth < 0) break;
    travelled = face;
    if (face == next[0]) {
      next[0] += pitch[0];
      cell += steps[0];
    } else if (face == next[1]) {
      next[1] += pitch[1];
      cell += steps[1];
    } else {
      next[2] += pitch[2];
      cell += steps[2];
    }
  }
  return cell;
}

}  // namespace

/// Each array has `side`^3 cells, of which the outermost are the walls.
extern "C" void exchange(std::int64_t* ends, const float* absorption, const float* temperature,
                         std::int64_t side, float size, std::int64_t bundles) {
  const int strides[3] = {1, static_cast<int>(side), static_cast<int>(side * side)};
  std::vector<double> running(side * side * side);
  double total = 0;
  for (std::size_t cell = 0; cell < running.size(); ++cell) {
    const double square = temperature[cell] * temperature[cell];
    running[cell] = total += std::max(absorption[cell], 0.0F) * square * square;
  }
  std::fill_n(ends, running.size(), 0);
  Generator rng;
  std::int64_t sent = 0;
  for (std::size_t cell = 0; cell < running.size(); ++cell) {
    for (const auto end = std::llround(running[cell] / total * bundles); sent < end; ++sent)
      ++ends[follow(static_cast<int>(cell), absorption, strides, size, rng)];
  }
}
