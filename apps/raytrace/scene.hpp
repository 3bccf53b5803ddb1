// A mesh in the coordinates of raytrace.tdl: z is up, and the mesh fills the unit ball. So 32 bits
// are enough for one of any size, however far it is from its own origin.
#pragma once

#include "raytrace/mesh.hpp"
#include "treadle/program.hpp"

namespace treadle::raytrace {

class Scene {
 public:
  /// A floor is a wide square under the mesh's lowest point.
  Scene(Mesh mesh, bool is_y_up, bool has_floor);

  const Mesh& mesh() const { return mesh_; }
  double radius() const { return radius_; }
  bool has_lamps() const;
  Triple direction(const Triple& in_file) const;
  Triple point(const Triple& in_file) const;
  /// For `raytrace.build`. They share nothing with those of another call.
  Arguments arguments() const;

 private:
  Mesh mesh_;
  bool is_y_up_;
  Triple centre_{};
  double radius_ = 0;
};

}  // namespace treadle::raytrace
