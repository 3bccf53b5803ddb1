// What a scenario asks for, checked.
#pragma once

#include <string>

#include "dem/spheres.hpp"
#include "harness/scenario.hpp"

namespace treadle::dem {

/// Spheres stay where `dot(normal, position) > offset`.
struct Wall {
  Vector normal{};
  double offset = 0;
  double friction = 0;
};

/// Of the spheres and the walls alike.
struct Material {
  double youngs_modulus = 0;
  double poissons_ratio = 0;
  double restitution = 1;
  double friction = 0;

  /// E* and G* of a contact.
  double contact_modulus() const;
  double contact_shear_modulus() const;
  /// The factor on sqrt(mass x stiffness) that gives the restitution at every speed.
  double damping() const;
};

struct Setup {
  Spheres spheres;
  std::string data_file;  ///< empty if the scenario fills a block
  std::vector<Wall> walls;
  Material material;
  Vector gravity{};
  double skin = 0;
  double time_step = 0;
  std::int64_t steps = 0;
  std::int64_t frames = 0;  ///< after the one at step 0

  std::int64_t step_of_frame(std::int64_t frame) const { return frame * steps / frames; }
};

/// Refuses an impossible start, and a time step that is too long for the impacts to come.
Setup read_setup(const harness::Scenario& scenario);

}  // namespace treadle::dem
