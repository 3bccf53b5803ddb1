// The path tracer of apps/raytrace as plain serial C++, for matt surfaces under the sun and the
// sky. It searches the same hierarchy, the nearer child first, and ends a shadow ray at its first
// hit.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace {

struct Vector {
  float x, y, z;
};

Vector at(const float* p) { return {p[0], p[1], p[2]}; }
Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
Vector operator*(Vector a, Vector b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
Vector operator*(float a, Vector b) { return {a * b.x, a * b.y, a * b.z}; }
float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Vector unit(Vector a) { return 1 / std::sqrt(dot(a, a)) * a; }
Vector cross(Vector a, Vector b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

struct Random {
  std::uint64_t state = 1;

  float operator()() {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return static_cast<float>(static_cast<std::int32_t>(state >> 40)) * 0x1p-24F;
  }
  Vector on_sphere() {
    const float z = 1 - 2 * (*this)(), turn = 2 * std::numbers::pi_v<float> * (*this)();
    const float ring = std::sqrt(1 - z * z);
    return {ring * std::cos(turn), ring * std::sin(turn), z};
  }
};

struct Hit {
  int triangle = -1;
  float distance = INFINITY;
};

float entry(Vector origin, Vector inverse, const float* box, float limit) {
  const Vector a = (at(box) - origin) * inverse, b = (at(box + 3) - origin) * inverse;
  const float enter = std::max(std::max(std::min(a.x, b.x), std::min(a.y, b.y)),
                               std::max(std::min(a.z, b.z), 0.0F));
  const float leave = std::min(std::min(std::max(a.x, b.x), std::max(a.y, b.y)),
                               std::min(std::max(a.z, b.z), limit));
  return enter <= leave ? enter : INFINITY;
}

Hit cast(const float* nodes, Vector origin, Vector direction, bool takes_any) {
  const Vector inverse{1 / direction.x, 1 / direction.y, 1 / direction.z};
  Hit hit;
  int stack[64], height = 0;
  for (int node = 0;;) {
    const float* row = nodes + 16 * std::int64_t{node};
    if (node % 2 == 1) {
      const Vector offset = origin - at(row);
      const Vector p = cross(direction, at(row + 6)), q = cross(offset, at(row + 3));
      const float scale = 1 / dot(p, at(row + 3));
      const float u = dot(p, offset) * scale, v = dot(q, direction) * scale;
      const float t = dot(q, at(row + 6)) * scale;
      if (u >= 0 && v >= 0 && u + v <= 1 && t > 0 && t < hit.distance) {
        hit = {std::bit_cast<int>(row[9]), t};
        if (takes_any) return hit;
      }
    } else {
      const float first = entry(origin, inverse, row, hit.distance);
      const float second = entry(origin, inverse, row + 6, hit.distance);
      if (first < INFINITY || second < INFINITY) {
        node = std::bit_cast<int>(row[first <= second ? 14 : 15]);
        if (first < INFINITY && second < INFINITY) {
          stack[height++] = std::bit_cast<int>(row[first <= second ? 15 : 14]);
        }
        continue;
      }
    }
    if (height == 0) return hit;
    node = stack[--height];
  }
}

}  // namespace

// `frame` is the eye, the direction of the top left corner and its steps in x and y, the sun's
// direction and radiance, the sky's radiance, and the colour of every surface.
extern "C" void render(float* picture, int height, int width, int samples, int bounces,
                       const float* frame, const float* nodes, const float* surfaces) {
  const Vector to_sun = at(frame + 12), sun = at(frame + 15), sky = at(frame + 18);
  Random random;
  for (int pixel = 0; pixel < height * width; ++pixel) {
    const int row = pixel / width, column = pixel % width;
    Vector total{};
    for (int sample = 0; sample < samples; ++sample) {
      const float x = column + random(), y = row + random();
      Vector origin = at(frame), weight{1, 1, 1};
      Vector direction = unit(at(frame + 3) + x * at(frame + 6) + y * at(frame + 9));
      for (int bounce = 0; bounce <= bounces; ++bounce) {
        const Hit hit = cast(nodes, origin, direction, false);
        if (hit.triangle < 0) {
          total = total + weight * sky;
          break;
        }
        const float* surface = surfaces + 16 * std::int64_t{hit.triangle};
        const Vector normal =
            (dot(at(surface + 9), direction) < 0 ? 1.0F : -1.0F) * at(surface + 9);
        origin = origin + hit.distance * direction + 4e-6F * (surface[15] + hit.distance) * normal;
        weight = weight * at(frame + 21);
        const Vector to_light = unit(to_sun + 0.02F * random.on_sphere());
        const float cosine = dot(normal, to_light);
        if (cosine > 0 && cast(nodes, origin, to_light, true).triangle < 0) {
          total = total + cosine * weight * sun;
        }
        const float odds =
            bounce >= 2 ? std::min(std::max({weight.x, weight.y, weight.z}), 1.0F) : 1;
        if (bounce == bounces || random() >= odds) break;
        weight = 1 / odds * weight;
        direction = unit(normal + 0.99999F * random.on_sphere());
      }
    }
    for (const float part : {total.x, total.y, total.z}) *picture++ = part / samples;
  }
}
