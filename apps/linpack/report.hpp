// The results: as HPL prints them, side by side, as JSON and as a picture.
#pragma once

#include <string>

#include "linpack/sharing.hpp"

namespace treadle::linpack {

/// Infinity norms.
struct Norms {
  double residual = 0;
  double a = 0;
  double x = 0;
  double b = 0;
};

struct Run {
  Problem problem;
  Rule rule = Rule::fixed;
  Course course;
  std::optional<Norms> norms;  ///< none in a simulation
  double ideal_seconds = 0;    ///< in a simulation
  double processor_seconds = 0;
  bool used_vendor = false;
  bool had_experience = false;

  double scaled_residual() const;
};

struct Report {
  std::vector<std::string> devices;
  bool is_simulation = false;
  double threshold = 0;
  std::vector<Run> runs;

  bool is_tested() const { return !is_simulation && threshold > 0; }
  bool has_failed(const Run& run) const {
    return is_tested() && !(run.scaled_residual() < threshold);
  }
  std::ptrdiff_t failures() const;

  /// The text is the opening, the lines of each run, and the closing.
  std::string opening() const;
  std::string lines_of(const Run& run) const;
  std::string closing() const;
  std::string json() const;
  /// A PNG of the progress of each run with the last sizes.
  std::string plot() const;

 private:
  std::string side_by_side() const;
};

}  // namespace treadle::linpack
