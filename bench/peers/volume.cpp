// The ray caster of apps/volume as plain serial C++, on the same prepared volume: with the same
// leaps over empty bricks, and the same early end of a ray.
#include <algorithm>
#include <cmath>
#include <cstdint>

namespace {

constexpr int brick = 4;

struct Grid {
  int size[3];  // of x, y and z, without the repeated last voxels

  std::int64_t voxel(const int* cell) const {
    return (std::int64_t{cell[2]} * (size[1] + 1) + cell[1]) * (size[0] + 1) + cell[0];
  }
  int brick_of(const int* cell) const {
    const int across = (size[0] + brick - 1) / brick, down = (size[1] + brick - 1) / brick;
    return (cell[2] / brick * down + cell[1] / brick) * across + cell[0] / brick;
  }
  template <class T, class Unpack>
  float mixed(const T* p, const float* way, Unpack unpack) const {
    const int row = size[0] + 1, plane = row * (size[1] + 1);
    const auto mix = [](float a, float b, float share) { return a + share * (b - a); };
    const auto edge = [&](int at) { return mix(unpack(p[at]), unpack(p[at + 1]), way[0]); };
    return mix(mix(edge(0), edge(row), way[1]), mix(edge(plane), edge(plane + row), way[1]),
               way[2]);
  }
};

struct Ray {
  float base[3], step[3], inverse[3];
  float enter, leave = INFINITY;

  // `camera` is the eye, the direction of pixel (0, 0), and its steps in x and y.
  Ray(const Grid& grid, const float* camera, float x, float y, float samples) {
    float direction[3];
    int major = 0;
    for (int i = 0; i < 3; ++i) {
      direction[i] = camera[3 + i] + x * camera[6 + i] + y * camera[9 + i];
      if (std::abs(direction[i]) > std::abs(direction[major])) major = i;
    }
    const float longest = std::abs(direction[major]);
    const float ahead = camera[major] * (direction[major] / longest);
    enter = ahead * samples;
    for (int i = 0; i < 3; ++i) {
      base[i] = camera[i] - ahead * (direction[i] / longest);
      step[i] = direction[i] / longest / samples;
      inverse[i] = std::abs(step[i]) < 1e-20F ? 1e20F : 1 / step[i];
      const float a = (-0.5F - base[i]) * inverse[i];
      const float b = (grid.size[i] - 0.5F - base[i]) * inverse[i];
      enter = std::max(enter, std::min(a, b));
      leave = std::min(leave, std::max(a, b));
    }
  }

  void locate(const Grid& grid, float k, int* cell, float* way) const {
    for (int i = 0; i < 3; ++i) {
      const float place = std::min(std::max(base[i] + k * step[i], 0.0F), grid.size[i] - 1.0F);
      cell[i] = static_cast<int>(place);
      way[i] = place - cell[i];
    }
  }

  float leap(float k, const int* cell, float radius) const {
    const float reach = (radius - 0.5F) * brick - 0.01F;
    float exit = INFINITY;
    for (int i = 0; i < 3; ++i) {
      const float middle = (cell[i] & -brick) + brick / 2.0F;
      exit = std::min(exit, (middle - base[i]) * inverse[i] + reach * std::abs(inverse[i]));
    }
    return std::max(std::ceil(exit), k + 1);
  }
};

float dot(const float* a, const float* b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
constexpr auto as_is = [](float voxel) { return voxel; };

}  // namespace

// The voxels are cubes of size 1. Every `row_step`th row is cast.
extern "C" void composite(float* picture, int height, int width, int row_step, const float* camera,
                          const Grid* grid, const float* voxels, const std::uint32_t* normals,
                          const float* clearances, const float* table, const float* span) {
  for (int y = 0; y < height; y += row_step) {
    for (int x = 0; x < width; ++x, picture += 4) {
      const Ray ray(*grid, camera, x, y, 2);
      const float length = std::sqrt(dot(ray.step, ray.step));
      float total[4] = {};
      float k = std::floor(ray.enter + 0.5F);
      while (ray.enter < ray.leave && k < ray.leave + 0.5F && total[3] < 0.998F) {
        int cell[3];
        float way[3];
        ray.locate(*grid, k, cell, way);
        if (const float clearance = clearances[grid->brick_of(cell)]; clearance > 0) {
          k = ray.leap(k, cell, clearance);
          continue;
        }
        const float value = grid->mixed(voxels + grid->voxel(cell), way, as_is);
        const float level = std::min(std::max((value - span[0]) * span[1] + 0.5F, 0.0F), 4095.0F);
        const float* matter = table + 4 * static_cast<int>(level);
        if (matter[3] > 0) {
          float normal[3];
          for (int i = 0; i < 3; ++i) {
            const auto part = [i](std::uint32_t word) {
              return static_cast<float>(static_cast<std::int32_t>(word << 10 * i) >> 22);
            };
            normal[i] = grid->mixed(normals + grid->voxel(cell), way, part) * (1.0F / 511);
          }
          const float square = dot(normal, normal);
          const float facing =
              square > 1e-4F ? std::abs(dot(normal, ray.step)) / (length * std::sqrt(square)) : 1;
          float gloss = std::max(facing, 0.25F);
          for (int i = 0; i < 5; ++i) gloss *= gloss;
          const float thickness =
              (std::min(k + 0.5F, ray.leave) - std::max(k - 0.5F, ray.enter)) * length;
          const float alpha = (1 - total[3]) * (1 - std::exp(-matter[3] * thickness));
          for (int i = 0; i < 3; ++i) {
            total[i] += alpha * (matter[i] * (0.25F + 0.75F * facing) +
                                 0.25F * gloss * std::min(square, 1.0F));
          }
          total[3] += alpha;
        }
        k += 1;
      }
      std::copy_n(total, 4, picture);
    }
  }
}

extern "C" void maximum_projection(float* picture, int height, int width, int row_step,
                                   const float* camera, const Grid* grid, const float* voxels,
                                   const float* peaks) {
  for (int y = 0; y < height; y += row_step) {
    for (int x = 0; x < width; ++x) {
      const Ray ray(*grid, camera, x, y, 2);
      float top = -INFINITY;
      for (float k = std::floor(ray.enter + 0.5F); ray.enter < ray.leave && k < ray.leave + 0.5F;) {
        int cell[3];
        float way[3];
        ray.locate(*grid, k, cell, way);
        if (peaks[grid->brick_of(cell)] <= top) {
          k = ray.leap(k, cell, 1);
          continue;
        }
        top = std::max(top, grid->mixed(voxels + grid->voxel(cell), way, as_is));
        k += 1;
      }
      *picture++ = top == -INFINITY ? NAN : top;
    }
  }
}
