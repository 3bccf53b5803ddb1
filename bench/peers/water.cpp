// Gerstner waves in plain C++, by the steps of apps/water. A wave is a row of wavelength,
// amplitude, direction and phase.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <vector>

namespace {

using Vector = std::array<float, 3>;
using Wave = std::array<double, 4>;

constexpr double turn = 2 * std::numbers::pi;
constexpr double degree = turn / 360;

struct Ripple {
  float kx, ky, wavenumber, amplitude, sway_x, sway_y, phase;
};

struct Sums {
  float x = 0, y = 0, z = 0, zx = 0, zy = 0, xx = 0, xy = 0, yy = 0;

  void add(const Ripple& ripple, float sine, float cosine) {
    x += ripple.sway_x * cosine;
    y += ripple.sway_y * cosine;
    z += ripple.amplitude * sine;
    zx += ripple.amplitude * ripple.kx * cosine;
    zy += ripple.amplitude * ripple.ky * cosine;
    xx -= ripple.sway_x * ripple.kx * sine;
    xy -= ripple.sway_x * ripple.ky * sine;
    yy -= ripple.sway_y * ripple.ky * sine;
  }
};

float dot(Vector a, Vector b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Vector unit(Vector a) {
  const float scale = 1 / std::sqrt(dot(a, a));
  return {a[0] * scale, a[1] * scale, a[2] * scale};
}

Vector normal_of(const Sums& s) {
  return unit({s.xy * s.zy - s.zx * (1 + s.yy), s.zx * s.xy - (1 + s.xx) * s.zy,
               (1 + s.xx) * (1 + s.yy) - s.xy * s.xy});
}

std::vector<Ripple> ripples_of(const Wave* waves, int count, double steepness, double time) {
  std::vector<Ripple> ripples;
  for (int i = 0; i < count; ++i) {
    const auto [wavelength, amplitude, direction, phase] = waves[i];
    const double k = turn / wavelength, x = std::cos(direction * degree),
                 y = std::sin(direction * degree), sway = steepness * amplitude;
    ripples.push_back({float(k * x), float(k * y), float(k), float(amplitude), float(sway * x),
                       float(sway * y),
                       float(std::remainder(phase * degree - std::sqrt(9.81 * k) * time, turn))});
  }
  return ripples;
}

inline Sums sums_at(const std::vector<Ripple>& ripples, float x, float y, float footprint) {
  Sums sums;
  for (const Ripple& ripple : ripples) {
    const float weight = std::min(2 - ripple.wavenumber * footprint * float(8 / turn), 1.0F);
    if (weight <= 0) continue;
    const float angle = ripple.kx * x + ripple.ky * y + ripple.phase;
    sums.add(ripple, weight * std::sin(angle), weight * std::cos(angle));
  }
  return sums;
}

Vector sky(Vector direction, Vector sun) {
  constexpr Vector horizon{0.7, 0.8, 0.9}, zenith{0.1, 0.27, 0.62}, sunlight{1, 0.85, 0.6};
  const float low = 1 - std::abs(direction[2]), off = 1 - dot(direction, sun);
  const float glow = 30 * std::exp(-4000 * off) + 0.25F * std::exp(-30 * off);
  Vector light;
  for (int c = 0; c < 3; ++c)
    light[c] = zenith[c] + (horizon[c] - zenith[c]) * low * low * low * low + glow * sunlight[c];
  return light;
}

Vector shade(Vector ray, Vector normal, Vector sun) {
  constexpr Vector deep{0.004, 0.045, 0.075};
  const float cosine = -dot(ray, normal), g = 1 - std::clamp(cosine, 0.0F, 1.0F);
  const float reflected = 0.02F + 0.98F * g * g * g * g * g;
  for (int c = 0; c < 3; ++c) ray[c] += 2 * cosine * normal[c];
  Vector light = sky(ray, sun);
  for (int c = 0; c < 3; ++c) light[c] = deep[c] + reflected * (light[c] - deep[c]);
  return light;
}

std::uint8_t srgb(float light) {
  const float held = std::clamp(light, 0.0F, 1.0F);
  return int(std::rint(
      255 * (held <= 0.0031308F ? 12.92F * held : 1.055F * std::pow(held, 1 / 2.4F) - 0.055F)));
}

}  // namespace

extern "C" void surface(float* planes, const Wave* waves, std::int64_t count, double steepness,
                        double time, std::int64_t size, double spacing) {
  const std::vector<Ripple> ripples = ripples_of(waves, count, steepness, time);
  std::vector<std::complex<float>> columns, rows;
  for (int line = 0; line < size; ++line) {
    for (int i = 0; i < count; ++i) {
      const double along = turn / waves[i][0] * spacing * line, direction = waves[i][2] * degree;
      columns.emplace_back(std::polar(1.0, along * std::cos(direction)));
      rows.emplace_back(std::polar(1.0, along * std::sin(direction) + ripples[i].phase));
    }
  }
  for (int y = 0; y < size; ++y) {
    for (int x = 0; x < size; ++x) {
      Sums sums;
      for (int i = 0; i < count; ++i) {
        const std::complex<float> a = columns[x * count + i], b = rows[y * count + i];
        sums.add(ripples[i], a.real() * b.imag() + a.imag() * b.real(),
                 a.real() * b.real() - a.imag() * b.imag());
      }
      const Vector normal = normal_of(sums);
      const float values[] = {sums.x, sums.y, sums.z, normal[0], normal[1], normal[2]};
      for (int plane = 0; plane < 6; ++plane) planes[(plane * size + y) * size + x] = values[plane];
    }
  }
}

/// Every `stride`th row. `view` is the eye's height, pitch and field, and the sun's two angles.
extern "C" void frame(std::uint8_t* picture, const Wave* waves, std::int64_t count,
                      double steepness, double time, std::int64_t height, std::int64_t width,
                      const double* view, std::int64_t stride) {
  const std::vector<Ripple> ripples = ripples_of(waves, count, steepness, time);
  float crest = 0, slope_squares = 0;
  for (const Ripple& ripple : ripples) {
    crest += ripple.amplitude;
    slope_squares += std::pow(ripple.amplitude * ripple.wavenumber, 2);
  }
  const float steepest = 2 * std::sqrt(slope_squares), eye = view[0];
  const float ahead = std::cos(view[1] * degree), down = std::sin(view[1] * degree);
  const float pixel = 2 * std::tan(view[2] * degree / 2) / height;
  const float bearing = view[3] * degree, elevation = view[4] * degree;
  const Vector sun{std::sin(bearing) * std::cos(elevation), std::cos(bearing) * std::cos(elevation),
                   std::sin(elevation)};
  for (int row = stride / 2; row < height; row += stride) {
    for (int column = 0; column < width; ++column) {
      const float up = (height - 2 * row - 1) * pixel / 2;
      const Vector ray =
          unit({(2 * column + 1 - width) * pixel / 2, ahead + up * down, up * ahead - down});
      const float fall = -ray[2];
      Vector light;
      if (fall > 1e-6F) {
        const float footprint = pixel * eye / (fall * std::sqrt(fall));
        const float pace = 1 / (fall + steepest * std::sqrt(ray[0] * ray[0] + ray[1] * ray[1]));
        float distance = std::max(eye - crest, 0.0F) / fall;
        float x = distance * ray[0], y = distance * ray[1];
        for (int step = 0; step < 96; ++step) {
          const Sums sums = sums_at(ripples, x, y, footprint);
          distance += (eye - distance * fall - sums.z) * pace;
          const float dx = distance * ray[0] - sums.x - x, dy = distance * ray[1] - sums.y - y;
          x += dx;
          y += dy;
          if (std::abs(dx) + std::abs(dy) <= 0.05F * pixel * eye / fall) break;
        }
        light = shade(ray, normal_of(sums_at(ripples, x, y, footprint)), sun);
      } else {
        light = sky(ray, sun);
      }
      for (const float channel : light) *picture++ = srgb(channel);
    }
  }
}
