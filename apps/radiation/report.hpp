// What `treadle radiation` prints and writes.
#pragma once

#include "radiation/simulation.hpp"

namespace treadle::radiation {

std::string text_of(const Model& model, const Outcome& outcome);
std::string json_of(const Model& model, const Outcome& outcome, const Device& device);
/// A row for each face of each wall that is no mirror.
std::string faces_csv(const Model& model, const Exchange& exchange);
/// Absorbed less emitted power in kW/m^3, as `[z, y, x]`.
Value source_of(const Model& model, const Exchange& exchange);
/// A PNG of the gauges, and of the ground under a fire or else the wall that absorbs most.
std::string plot_of(const Model& model, const Outcome& outcome);

}  // namespace treadle::radiation
