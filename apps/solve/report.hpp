// A solution in words, as JSON and as a plot.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "solve/methods.hpp"

namespace treadle::solve {

std::string summary_of(const System& system, const Solution& solution);
/// Why a solution has not converged, and what to try.
std::string failure_of(const System& system, const Solution& solution);
/// Empty if the solution needs none.
std::string warning_of(const System& system, const Solution& solution);
/// A failure of the library's elimination, with rows and columns counted from 1.
std::string reworded(const std::string& message);
nlohmann::ordered_json json_of(const System& system, const Solution& solution);
/// The bytes of a PNG file.
std::string plot_of(const System& system, const std::vector<Solution>& solutions);

}  // namespace treadle::solve
