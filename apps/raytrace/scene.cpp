#include "raytrace/scene.hpp"

#include <cmath>

#include "harness/renderer.hpp"

namespace treadle::raytrace {

Scene::Scene(Mesh mesh, bool is_y_up, bool has_floor) : mesh_(std::move(mesh)), is_y_up_(is_y_up) {
  const auto each_corner = [&](const auto& action) {
    for (const Triangle& triangle : mesh_.triangles) {
      for (const std::int32_t vertex : triangle.vertices) action(mesh_.vertices[vertex]);
    }
  };
  Triple low = mesh_.vertices[mesh_.triangles[0].vertices[0]];
  Triple high = low;
  each_corner([&](const Triple& corner) {
    for (std::size_t i = 0; i < 3; ++i) {
      low[i] = std::min(low[i], corner[i]);
      high[i] = std::max(high[i], corner[i]);
    }
  });
  for (std::size_t i = 0; i < 3; ++i) centre_[i] = (low[i] + high[i]) / 2;
  each_corner([&](const Triple& corner) {
    radius_ = std::max(radius_, std::hypot(corner[0] - centre_[0], corner[1] - centre_[1],
                                           corner[2] - centre_[2]));
  });
  if (radius_ == 0) radius_ = 1;
  if (!has_floor) return;

  constexpr double floor_reach = 30;
  const auto first = static_cast<std::int32_t>(mesh_.vertices.size());
  const std::size_t up = is_y_up ? 1 : 2;
  for (const auto& [x, y] : {std::pair(-1, -1), {1, -1}, {1, 1}, {-1, 1}}) {
    Triple& corner = mesh_.vertices.emplace_back(centre_);
    corner[0] += x * floor_reach * radius_;
    corner[3 - up] += y * floor_reach * radius_;
    corner[up] = low[up] - 1e-3 * radius_;  // clear of a face that lies there
  }
  mesh_.triangles.push_back({{first, first + 1, first + 2}});
  mesh_.triangles.push_back({{first, first + 2, first + 3}});
}

bool Scene::has_lamps() const {
  return std::ranges::any_of(mesh_.triangles, [&](const Triangle& triangle) {
    return mesh_.materials[triangle.material].glow != Triple{};
  });
}

Triple Scene::direction(const Triple& in_file) const {
  return is_y_up_ ? Triple{in_file[0], -in_file[2], in_file[1]} : in_file;
}

Triple Scene::point(const Triple& in_file) const {
  Triple moved{};
  for (std::size_t i = 0; i < 3; ++i) moved[i] = (in_file[i] - centre_[i]) / radius_;
  return direction(moved);
}

Arguments Scene::arguments() const {
  const auto append = [](std::vector<float>& numbers, const Triple& triple, double scale = 1) {
    for (const double part : triple) numbers.push_back(static_cast<float>(part * scale));
  };
  std::vector<float> corners;
  std::vector<float> normals;
  std::vector<std::int32_t> numbers;
  for (const Triangle& triangle : mesh_.triangles) {
    for (const std::int32_t vertex : triangle.vertices)
      append(corners, point(mesh_.vertices[vertex]));
    for (const std::int32_t number : triangle.normals) {
      const Triple normal = number < 0 ? Triple{} : direction(mesh_.normals[number]);
      append(normals, normal, 1 / std::max(std::hypot(normal[0], normal[1], normal[2]), 1e-300));
    }
    numbers.push_back(triangle.material);
  }
  std::vector<float> colours;
  std::vector<float> glows;
  std::vector<std::int32_t> kinds;
  std::vector<float> indices;
  for (const Material& material : mesh_.materials) {
    append(colours, material.colour);
    append(glows, material.glow);
    kinds.push_back(static_cast<std::int32_t>(material.kind));
    indices.push_back(static_cast<float>(material.index));
  }
  return {{"corners", harness::array_of(corners, {std::ssize(numbers), 3, 3})},
          {"normals", harness::array_of(normals, {std::ssize(numbers), 3, 3})},
          {"material_numbers", Value::array(numbers)},
          {"materials",
           harness::record_of({{"colour", harness::array_of(colours, {std::ssize(kinds), 3})},
                               {"glow", harness::array_of(glows, {std::ssize(kinds), 3})},
                               {"kind", Value::array(kinds)},
                               {"index", Value::array(indices)}})}};
}

}  // namespace treadle::raytrace
