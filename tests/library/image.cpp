// lib/image.tdl against plain C++ that follows the definitions.
#include <array>
#include <cmath>
#include <random>

#include "support/devices.hpp"
#include "support/files.hpp"
#include "treadle/program.hpp"

namespace treadle::testing {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint8_t;

enum Edge { clamp, constant, wrap, reflect, mirror, edge_count };
constexpr double fill = 77;

template <class T>
struct Picture {
  Picture(int64_t height, int64_t width) : h(height), w(width), pixels(h * w) {}
  Picture(int64_t height, int64_t width, const std::function<T(int64_t, int64_t)>& pixel)
      : Picture(height, width) {
    for (int64_t i = 0; i < h * w; ++i) pixels[i] = pixel(i / w, i % w);
  }

  T& operator()(int64_t y, int64_t x) { return pixels[y * w + x]; }
  T operator()(int64_t y, int64_t x) const { return pixels[y * w + x]; }
  Value value() const { return {scalar_of<T>(), {h, w}, Value::array(pixels).buffer()}; }

  int64_t h;
  int64_t w;
  std::vector<T> pixels;
};

template <class T>
Picture<T> noise(int64_t h, int64_t w, unsigned levels) {
  std::mt19937 generator(1);
  return {h, w, [&](int64_t, int64_t) { return static_cast<T>(generator() % levels); }};
}

/// The last is past a million pixels, where that is quick.
std::vector<std::array<int64_t, 2>> sizes_for(const Device& device) {
  std::vector<std::array<int64_t, 2>> sizes{{0, 0}, {0, 3}, {3, 0}, {1, 1},  {1, 7},
                                            {7, 1}, {2, 2}, {4, 6}, {31, 53}};
  if (device.name() != "ref") sizes.push_back({1009, 1031});
  return sizes;
}

Value call(const std::string& name, Arguments arguments, const Device& device) {
  static const Program program = Program::load(source_path("tests/library/image_calls.tdl"));
  return program.call(name, arguments, device);
}

int64_t folded(int64_t i, int64_t n, int edge) {
  if (edge == clamp || n == 1) return std::clamp<int64_t>(i, 0, n - 1);
  while (i < 0 || i >= n) {
    if (edge == wrap) {
      i += i < 0 ? n : -n;
    } else {
      i = i < 0 ? -i - (edge == reflect) : 2 * n - 1 - i - (edge == mirror);
    }
  }
  return i;
}

double box(double t) { return t > -0.5 && t <= 0.5; }
double tent(double t) { return std::max(0.0, 1 - std::abs(t)); }
double keys(double signed_t) {
  const double t = std::abs(signed_t);
  if (t <= 1) return 1.5 * t * t * t - 2.5 * t * t + 1;
  return t < 2 ? -0.5 * t * t * t + 2.5 * t * t - 4 * t + 2 : 0;
}

double sample(const Picture<uint8_t>& picture, double y, double x, int edge,
              double (*kernel)(double)) {
  double total = 0;
  for (int64_t j = std::lround(y) - 2; j <= std::lround(y) + 2; ++j) {
    for (int64_t i = std::lround(x) - 2; i <= std::lround(x) + 2; ++i) {
      const bool is_inside = j >= 0 && j < picture.h && i >= 0 && i < picture.w;
      const double pixel = is_inside ? picture(j, i)
                           : edge == constant
                               ? fill
                               : picture(folded(j, picture.h, edge), folded(i, picture.w, edge));
      total += pixel * kernel(j - y) * kernel(i - x);
    }
  }
  return total;
}

TEST_ON_DEVICES(Image, SamplesFollowTheirKernels) {
  for (const auto [h, w] : sizes_for(device)) {
    if (h * w == 0) continue;
    const auto picture = noise<uint8_t>(h, w, 256);
    std::mt19937 generator(2);
    // Eighths, so that some fall on a pixel or halfway, and some of them several periods outside.
    const Picture<float> points(211, 2, [&, h = h, w = w](int64_t i, int64_t axis) {
      const int64_t size = axis == 0 ? h : w;
      const int64_t margin = i % 2 == 0 ? 3 : 5 * size;
      return static_cast<float>(generator() % (8 * (size + 2 * margin))) / 8 - margin;
    });
    const Value result =
        call("samples", {{"picture", picture.value()}, {"points", points.value()}}, device);
    const float* found = result.elements<float>().data();
    for (int64_t i = 0; i < points.h; ++i) {
      for (int edge = 0; edge < edge_count; ++edge) {
        for (const auto kernel : {box, tent, keys}) {
          ASSERT_NEAR(*found++, sample(picture, points(i, 0), points(i, 1), edge, kernel), 1e-4)
              << h << " by " << w << " at " << points(i, 0) << ", " << points(i, 1) << "; " << edge;
        }
      }
    }
  }
}

float blurred(const Picture<float>& picture, int64_t y, int64_t x) {
  constexpr std::array<double, 5> weights{1, 4, 6, 4, 1};
  double total = 0;
  for (int j = 0; j < 5; ++j) {
    const float* row = &picture.pixels[folded(y + j - 2, picture.h, mirror) * picture.w];
    for (int i = 0; i < 5; ++i) {
      total += weights[j] * weights[i] * row[folded(x + i - 2, picture.w, mirror)];
    }
  }
  return static_cast<float>(total / 256);
}

void expect_near(const Value& found, const std::vector<float>& wanted) {
  const std::span<const float> elements = found.elements<float>();
  ASSERT_EQ(elements.size(), wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) ASSERT_NEAR(elements[i], wanted[i], 2e-4) << i;
}

TEST_ON_DEVICES(Image, PyramidsFollowTheirFilter) {
  constexpr int64_t count = 4;
  for (const auto [h, w] : sizes_for(device)) {
    SCOPED_TRACE(::testing::Message() << h << " by " << w);
    const auto picture = noise<float>(h, w, 256);
    std::vector<float> gaussian;
    std::vector<float> laplacian;
    Picture<float> level = picture;
    for (int64_t k = 0; k < count; ++k) {
      const Picture<float> next((level.h + 1) / 2, (level.w + 1) / 2,
                                [&](int64_t y, int64_t x) { return blurred(level, 2 * y, 2 * x); });
      const float gain = k == count - 1 ? 0 : (level.h > 1 ? 2 : 1) * (level.w > 1 ? 2 : 1);
      const Picture<float> spread(level.h, level.w, [&](int64_t y, int64_t x) {
        return y % 2 == 0 && x % 2 == 0 ? gain * next(y / 2, x / 2) : 0;
      });
      for (int64_t i = 0; i < level.h * level.w; ++i) {
        gaussian.push_back(level.pixels[i]);
        laplacian.push_back(level.pixels[i] - blurred(spread, i / level.w, i % level.w));
      }
      level = next;
    }
    const Value result =
        call("pyramids", {{"picture", picture.value()}, {"count", Value::of(count)}}, device);
    expect_near(result["gaussian"], gaussian);
    expect_near(result["laplacian"], laplacian);
    expect_near(result["collapsed"], picture.pixels);
  }
}

Picture<int32_t> flooded(const Picture<uint8_t>& picture, int tolerance, int neighbours) {
  Picture<int32_t> labels(picture.h, picture.w);
  int32_t count = 0;
  for (int64_t seed = 0; seed < picture.h * picture.w; ++seed) {
    if (picture.pixels[seed] == 0 || labels.pixels[seed] != 0) continue;
    labels.pixels[seed] = ++count;
    for (std::vector<int64_t> waiting{seed}; !waiting.empty();) {
      const auto [y, x] = std::div(waiting.back(), picture.w);
      waiting.pop_back();
      for (int64_t j = std::max<int64_t>(y - 1, 0); j <= y + 1 && j < picture.h; ++j) {
        for (int64_t i = std::max<int64_t>(x - 1, 0); i <= x + 1 && i < picture.w; ++i) {
          if ((neighbours == 4 && j != y && i != x) || labels(j, i) != 0) continue;
          if (picture(j, i) == 0 || std::abs(picture(j, i) - picture(y, x)) > tolerance) continue;
          labels(j, i) = count;
          waiting.push_back(j * picture.w + i);
        }
      }
    }
  }
  return labels;
}

/// Gives the number of components.
int32_t expect_labels(const Picture<uint8_t>& picture, uint8_t tolerance, int32_t neighbours,
                      const Device& device) {
  const Value result = call("regions",
                            {{"picture", picture.value()},
                             {"tolerance", Value::of(tolerance)},
                             {"neighbours", Value::of(neighbours)}},
                            device);
  const std::vector<int32_t> wanted = flooded(picture, tolerance, neighbours).pixels;
  EXPECT_TRUE(std::ranges::equal(result["labels"].elements<int32_t>(), wanted))
      << picture.h << " by " << picture.w << ", with " << neighbours << " neighbours";
  const auto count = result["count"].as<int32_t>();
  EXPECT_EQ(count, wanted.empty() ? 0 : std::ranges::max(wanted));
  return count;
}

/// Each is near the density at which regions start to span the image, so they are most tangled.
/// With a tolerance, being joined is not transitive.
TEST_ON_DEVICES(Image, ComponentsAreThoseOfAFloodFill) {
  for (const auto [h, w] : sizes_for(device)) {
    expect_labels(noise<uint8_t>(h, w, 6), 2, 4, device);
    expect_labels(noise<uint8_t>(h, w, 7), 1, 8, device);
  }
}

TEST_ON_DEVICES(Image, AWindingPathIsOneComponent) {
  const auto [h, w] = sizes_for(device).back();
  const Picture<uint8_t> snake(
      h, w, [h = h](int64_t y, int64_t x) { return x % 2 == 0 || y == (x % 4 == 1 ? h - 1 : 0); });
  const Picture<uint8_t> checks(h, w, [](int64_t y, int64_t x) { return (y + x) % 2; });
  EXPECT_EQ(expect_labels(snake, 0, 4, device), 1);
  EXPECT_EQ(expect_labels(checks, 0, 8, device), 1);
}

}  // namespace
}  // namespace treadle::testing
