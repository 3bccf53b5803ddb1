// Triangles with their materials, from Wavefront's OBJ and MTL files.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace treadle::raytrace {

using Triple = std::array<double, 3>;

/// As raytrace.Material.
struct Material {
  enum class Kind : std::int32_t { matt, mirror, glass };

  Triple colour{0.7, 0.7, 0.7};
  Triple glow{};
  Kind kind = Kind::matt;
  double index = 1.5;
};

struct Triangle {
  std::array<std::int32_t, 3> vertices;
  std::array<std::int32_t, 3> normals{-1, -1, -1};
  std::int32_t material = 0;
  std::int32_t face = -1;  ///< the number of its `f` line, from 0
};

struct Mesh {
  std::vector<Triple> vertices;
  std::vector<Triple> normals;
  std::vector<Triangle> triangles;
  std::vector<Material> materials{1};  ///< the first is for faces that name none
  std::vector<std::string> libraries;  ///< the MTL files that were read
  std::vector<std::string> warnings;
};

/// Material libraries are looked for beside `path`. There is at least one triangle.
Mesh parse_obj(std::string_view text, const std::string& path);

/// The triangles of a polygon, which may be concave, as places in it.
std::vector<std::array<std::size_t, 3>> triangulate(const std::vector<Triple>& polygon);

/// A knot between a mirror ball and a glass one, with y up.
Mesh sample_mesh();

}  // namespace treadle::raytrace
