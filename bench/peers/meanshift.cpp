// `filter` of apps/meanshift as a plain serial loop, for a picture of three channels.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

namespace {

struct Point {
  int y;
  int x;
  std::array<int, 3> colour;
};

/// Whether it goes on.
bool advance(Point& point, const std::uint8_t* picture, int h, int w, int sp, int sr) {
  int count = 0;
  Point sum{};
  for (int y = point.y - sp; y <= point.y + sp; ++y) {
    const std::uint8_t* row = picture + std::int64_t{3} * w * std::clamp(y, 0, h - 1);
    for (int x = point.x - sp; x <= point.x + sp; ++x) {
      const std::uint8_t* sample = row + std::int64_t{3} * std::clamp(x, 0, w - 1);
      int distance = 0;
      for (int k = 0; k < 3; ++k)
        distance += (sample[k] - point.colour[k]) * (sample[k] - point.colour[k]);
      if (distance > sr * sr) continue;
      ++count;
      sum.y += y;
      sum.x += x;
      for (int k = 0; k < 3; ++k) sum.colour[k] += sample[k];
    }
  }
  if (count == 0) return false;
  const float share = 1 / static_cast<float>(count);
  const auto move = [&](int& value, int total) {
    const int old = value;
    value = static_cast<int>(static_cast<float>(total) * share);
    return std::abs(value - old);
  };
  const int steps = move(point.y, sum.y) + move(point.x, sum.x);
  int change = steps;
  for (int k = 0; k < 3; ++k) {
    const int gap = move(point.colour[k], sum.colour[k]);
    change += gap * gap;
  }
  return steps > 0 && change > 1;
}

}  // namespace

extern "C" void meanshift(std::uint8_t* out, const std::uint8_t* picture, int h, int w, int sp,
                          int sr) {
  const std::uint8_t* own = picture;
  for (int y = 0; y < h; ++y) {
    for (int x = 0; x < w; ++x, own += 3) {
      Point point{y, x, {own[0], own[1], own[2]}};
      for (int pass = 0; pass < 5 && advance(point, picture, h, w, sp, sr); ++pass) {
      }
      for (const int level : point.colour) *out++ = static_cast<std::uint8_t>(level);
    }
  }
}
