// What a tuner may vary: a program's `tune` constants, and the compiler's choices for each loop.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace treadle {

/// The value for each knob that is named. One that is not on offer has no effect.
using Choices = std::map<std::string, std::string>;

struct Knob {
  /// `module.TUNE`, or a loop and a word, as in `module.function+3 group`.
  std::string name;
  std::vector<std::string> values;
  std::string chosen;
  std::string place;  ///< of the loop, as a kernel's descriptor has it; empty for a `tune`
};

}  // namespace treadle
