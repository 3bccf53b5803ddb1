// The call into mcml.tdl, which holds all the physics.
#pragma once

#include <cstdint>

#include "mcml/run.hpp"
#include "treadle/program.hpp"

namespace treadle::mcml {

/// The record that `simulate` in mcml.tdl returns. Each `run_index` has its own random numbers.
Value simulate(const Run& run, std::uint64_t seed, std::uint16_t run_index, const Device& device,
               const CallOptions& options = {});

/// Compiles for `device`, so that the next `simulate` can be timed without that.
void prepare(const Device& device);

}  // namespace treadle::mcml
