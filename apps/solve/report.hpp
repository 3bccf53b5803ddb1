// A solution in words, as JSON and as a plot.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "solve/methods.hpp"

namespace treadle::solve {

std::string summary_of(const System& system, const Solution& solution);
/// Why a solution has not converged, and what to try.
std::string failure_of(const System& system, const Solution& solution);
std::string warning_of(const System& system, const Solution& solution);
nlohmann::ordered_json json_of(const System& system, const Solution& solution);
/// The bytes of a PNG file.
std::string plot_of(const System& system, const std::vector<Solution>& solutions);

}  // namespace treadle::solve
