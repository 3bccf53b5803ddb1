// Holding a device to the interpreter.
#pragma once

#include <optional>

#include "generator/programs/generate.hpp"
#include "treadle/program.hpp"

namespace treadle::generator {

/// What one call of `main` did.
struct Outcome {
  std::vector<std::string> lines;  ///< those from inside loops come last, sorted
  std::string error;

  /// Whether the program failed one of its own checks, which is a proper way to end.
  bool failed_a_check() const;
};

Outcome run(const Program& program, const Input& input, const Device& device);
/// Empty if the lines are the same, or if both failed a check: a device may report any iteration.
std::string difference(const Outcome& expected, const Outcome& found);

struct Disagreement {
  std::size_t input;
  std::string symptom;
};

/// The first input on which `device` differs from `ref`. Throws if the sample does not compile.
std::optional<Disagreement> compare(const Sample& sample, const Device& device);

}  // namespace treadle::generator
