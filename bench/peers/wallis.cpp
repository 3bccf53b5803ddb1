// `filter` of apps/wallis as plain serial loops with running sums, for pictures with no gaps.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace {

/// `goal` is the mean, the deviation, the brightness and the contrast.
template <class T>
void wallis(T* out, const T* picture, int h, int w, int radius, const float* goal) {
  const float goal_mean = goal[0], goal_deviation = goal[1], b = goal[2], c = goal[3];
  std::vector<std::int64_t> levels(w), squares(w);
  const auto add_row = [&](std::int64_t y, int sign) {
    for (int x = 0; x < w; ++x) {
      const std::int64_t level = picture[y * w + x];
      levels[x] += sign * level;
      squares[x] += sign * level * level;
    }
  };
  for (int y = 0; y < std::min(radius, h); ++y) add_row(y, 1);
  for (std::int64_t y = 0; y < h; ++y) {
    if (y + radius < h) add_row(y + radius, 1);
    if (y > radius) add_row(y - radius - 1, -1);
    const int rows = std::min<int>(y + radius + 1, h) - std::max<int>(y - radius, 0);
    std::int64_t sum = 0, square_sum = 0;
    for (int x = -radius; x < w; ++x) {
      if (x + radius < w) sum += levels[x + radius], square_sum += squares[x + radius];
      if (x > radius) sum -= levels[x - radius - 1], square_sum -= squares[x - radius - 1];
      if (x < 0) continue;
      const double share = 1.0 / (rows * (std::min(x + radius + 1, w) - std::max(x - radius, 0)));
      const double mean = sum * share;
      const float deviation = std::sqrt(std::max<float>(square_sum * share - mean * mean, 1e-12F));
      const float gain = c * goal_deviation / (c * deviation + (1 - c) * goal_deviation);
      const float level = (picture[y * w + x] - mean) * gain + b * goal_mean + (1 - b) * mean;
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): a negative level is held at 0 anyway.
      out[y * w + x] = std::clamp<int>(level + 0.5F, 0, std::numeric_limits<T>::max());
    }
  }
}

}  // namespace

extern "C" void wallis8(std::uint8_t* out, const std::uint8_t* picture, std::int64_t h,
                        std::int64_t w, std::int64_t radius, const float* goal) {
  wallis(out, picture, h, w, radius, goal);
}

extern "C" void wallis16(std::uint16_t* out, const std::uint16_t* picture, std::int64_t h,
                         std::int64_t w, std::int64_t radius, const float* goal) {
  wallis(out, picture, h, w, radius, goal);
}
