// The state on the device, and the calls of dem.tdl that move it on.
#pragma once

#include <functional>

#include "dem/setup.hpp"
#include "harness/own_function.hpp"

namespace treadle::dem {

struct Summary {
  std::int64_t step = 0;
  double time = 0;
  double kinetic_energy = 0;
  double contacts = 0;  ///< of a sphere, in the mean
  double overlap = 0;   ///< the deepest, over the radius
  std::int64_t listings = 0;
  /// So far in steps and listings, on the clock and over all threads.
  double seconds = 0;
  double processor_seconds = 0;
};

struct Frame {
  Summary summary;
  Value spheres;  ///< `[n]Seen` of dem.tdl, in the order of the setup
};

class Simulation {
 public:
  /// Compiles, and refuses spheres that start deep inside each other.
  Simulation(const Setup& setup, Device device);

  /// Steps must rise from call to call. `report` is told now and then how many more have run.
  Frame frame_at(std::int64_t step, const std::function<void(std::int64_t)>& report);

 private:
  Value call(const harness::OwnFunction& function, std::initializer_list<const char*> parts,
             Arguments arguments = {});
  void relist();
  void advance(std::int64_t end);
  Frame observe(std::int64_t step);

  const Setup& setup_;
  Device device_;
  Arguments state_;
  std::int64_t step_ = 0;
  bool is_stale_ = false;
  Summary totals_;
};

}  // namespace treadle::dem
