// The totals of finished runs, for the terminal and for scripts.
#pragma once

#include <string>
#include <vector>

#include "mcml/run.hpp"
#include "treadle/value.hpp"

namespace treadle::mcml {

struct Estimate {
  double value = 0;
  double error = 0;
};

/// What is kept of a run once its arrays are written.
struct Totals {
  Totals(const Run& run, const Value& result, double seconds);

  std::string output;
  std::int64_t photons;
  double seconds;
  double specular;
  Estimate diffuse;
  Estimate absorbed;
  Estimate transmitted;
  std::vector<double> absorbed_by_layer;
};

std::string text_report(const Totals& totals, std::uint64_t seed);
std::string json_report(const std::vector<Totals>& runs, std::uint64_t seed,
                        const std::string& device);

}  // namespace treadle::mcml
