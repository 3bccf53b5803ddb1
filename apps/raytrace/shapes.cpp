#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "raytrace/mesh.hpp"

namespace treadle::raytrace {
namespace {

constexpr double whole_turn = 2 * std::numbers::pi;

Triple minus(const Triple& a, const Triple& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }

Triple cross(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Triple unit(const Triple& a) {
  const double length = std::hypot(a[0], a[1], a[2]);
  return {a[0] / length, a[1] / length, a[2] / length};
}

/// For two shares from 0 to 1: a centre, and the normal along which the surface lies from it.
using Surface = std::function<std::pair<Triple, Triple>(double u, double v)>;

void add_surface(Mesh& mesh, int rows, int columns, double radius, const Material& material,
                 const Surface& surface) {
  const auto number = static_cast<std::int32_t>(mesh.materials.size());
  mesh.materials.push_back(material);
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const auto [centre, normal] = surface(1.0 * row / rows, 1.0 * column / columns);
      const auto last = static_cast<std::int32_t>(mesh.vertices.size());
      mesh.vertices.push_back(
          minus(centre, {-radius * normal[0], -radius * normal[1], -radius * normal[2]}));
      mesh.normals.push_back(normal);
      if (row == 0 || column == 0) continue;
      const std::int32_t above = last - columns - 1;
      for (const std::array corners :
           {std::array{above - 1, above, last}, std::array{above - 1, last, last - 1}}) {
        mesh.triangles.push_back(
            {corners, corners, number, static_cast<std::int32_t>(mesh.triangles.size())});
      }
    }
  }
}

}  // namespace

std::vector<std::array<std::size_t, 3>> triangulate(const std::vector<Triple>& polygon) {
  if (polygon.size() == 3) return {{0, 1, 2}};
  Triple normal{};
  for (std::size_t i = 2; i < polygon.size(); ++i) {
    normal = minus(normal, cross(minus(polygon[i], polygon[0]), minus(polygon[i - 1], polygon[0])));
  }
  const auto turn = [&](std::size_t a, std::size_t b, std::size_t c) {
    const Triple area = cross(minus(polygon[b], polygon[a]), minus(polygon[c], polygon[a]));
    return std::inner_product(area.begin(), area.end(), normal.begin(), 0.0);
  };
  std::vector<std::size_t> left(polygon.size());
  std::iota(left.begin(), left.end(), 0);
  std::vector<std::array<std::size_t, 3>> triangles;
  // Cuts off ears. A polygon that crosses itself may have none, and then loses any corner.
  for (std::size_t at = 1, misses = 0; left.size() >= 3; at %= left.size()) {
    const std::size_t a = left[(at + left.size() - 1) % left.size()];
    const std::size_t b = left[at];
    const std::size_t c = left[(at + 1) % left.size()];
    const auto is_inside = [&](std::size_t p) {
      const bool is_corner =
          polygon[p] == polygon[a] || polygon[p] == polygon[b] || polygon[p] == polygon[c];
      return !is_corner && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0;
    };
    if (misses > left.size() || (turn(a, b, c) > 0 && std::ranges::none_of(left, is_inside))) {
      triangles.push_back({a, b, c});
      left.erase(left.begin() + static_cast<std::ptrdiff_t>(at));
      if (misses <= left.size() + 1) misses = 0;
    } else {
      ++at;
      ++misses;
    }
  }
  return triangles;
}

Mesh sample_mesh() {
  Mesh mesh;
  const auto spine = [](double u) {
    const double reach = 2 + std::cos(3 * whole_turn * u);
    return Triple{reach * std::sin(2 * whole_turn * u), 2.5 + reach * std::cos(2 * whole_turn * u),
                  std::sin(3 * whole_turn * u)};
  };
  add_surface(mesh, 600, 48, 0.5, {.colour = {0.8, 0.25, 0.1}}, [&](double u, double v) {
    const Triple along = unit(minus(spine(u + 1e-4), spine(u - 1e-4)));
    const Triple first = unit(cross(along, {0, 0, 1}));
    const Triple second = cross(along, first);
    Triple normal{};
    for (std::size_t i = 0; i < 3; ++i) {
      normal[i] = std::cos(whole_turn * v) * first[i] + std::sin(whole_turn * v) * second[i];
    }
    return std::pair(spine(u), normal);
  });
  const double floor =
      std::ranges::min(mesh.vertices, {}, [](const Triple& point) { return point[1]; })[1];
  const auto add_ball = [&](double x, double z, double radius, const Material& material) {
    add_surface(mesh, 48, 96, radius, material, [&](double u, double v) {
      const double ring = std::sin(whole_turn * u / 2);
      return std::pair(Triple{x, floor + radius + 0.01, z},
                       Triple{ring * std::cos(whole_turn * v), std::cos(whole_turn * u / 2),
                              ring * std::sin(whole_turn * v)});
    });
  };
  add_ball(4.4, -0.8, 1.5, {.colour = {0.9, 0.9, 0.9}, .kind = Material::Kind::mirror});
  add_ball(-2.6, 3, 1.3, {.colour = {1, 1, 1}, .kind = Material::Kind::glass});
  return mesh;
}

}  // namespace treadle::raytrace
