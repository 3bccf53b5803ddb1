// The reference runs, and .mco files read back.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "mcml/run.hpp"

namespace treadle::mcml {

/// The numbers of each section of an .mco file from RAT on, by its keyword.
using Sections = std::map<std::string, std::vector<double>>;

Sections sections_of(const std::string& text);

/// The run in tests/mcml/data that writes `name`.mco.
Run reference_run(const std::string& name);
/// What MCML wrote for it.
std::string reference_output(const std::string& name);

}  // namespace treadle::mcml
