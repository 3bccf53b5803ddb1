// Programs that are one or two small changes away from being free of races, to hold the race prover
// to the interpreter.
#pragma once

#include "generator/programs/generate.hpp"

namespace treadle::generator {

/// A short program around one loop whose proof needs arithmetic: tiles, colours, butterflies.
Sample access_pattern(std::uint64_t seed);

/// An access pattern, or for one seed in 8 a whole generated program, changed toward a race.
Sample mutant(std::uint64_t seed);

struct Verdict {
  bool is_well_formed = false;  ///< it has no compile error but perhaps a race
  bool is_accepted = false;
  std::string race;  ///< the first that the interpreter saw, if any
};

Verdict judge(const Sample& sample);

}  // namespace treadle::generator
