// Reading MCML 1.2.2's input files (.mci).
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mcml/run.hpp"

namespace treadle::mcml {

struct Input {
  std::vector<Run> runs;
  std::vector<std::string> warnings;  ///< each reads `file:line: warning: ...`
};

/// Checks all of `text`, and throws the first fault as `name:line: error: ...`.
Input parse_input(std::string_view text, const std::string& name);

}  // namespace treadle::mcml
