// The call into mcml.tdl, which holds all the physics.
#pragma once

#include <cstdint>

#include "mcml/run.hpp"
#include "treadle/program.hpp"

namespace treadle::mcml {

/// The record that `simulate` in mcml.tdl returns. Each `run_index` has its own random numbers.
Value simulate(const Run& run, std::uint64_t seed, std::uint16_t run_index, const Device& device,
               const CallOptions& options = {});

/// The sums of the first `photons` of a run, as `trace` in mcml.tdl keeps them.
struct Tallies {
  /// Of no photons.
  explicit Tallies(const Run& run);

  std::int64_t photons = 0;
  double seconds = 0;  ///< that they took
  Arguments arrays;
};

/// Adds the next `count` photons.
void trace(const Run& run, std::uint64_t seed, std::uint16_t run_index, std::int64_t count,
           Tallies& tallies, const Device& device, const CallOptions& options);
/// What `simulate` gives for that many photons.
Value summarise(const Run& run, const Tallies& tallies, const Device& device);

/// Saves what tuning has found for `simulate` for `trace` too, whatever the number of photons.
void share_tuning_with_trace();

/// Compiles for `device`, so that the next `simulate` can be timed without that.
void prepare(const Device& device);

}  // namespace treadle::mcml
