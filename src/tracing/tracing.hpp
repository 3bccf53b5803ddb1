// Profiling a program that is not written in Treadle.
#pragma once

#include "profile/profile.hpp"

namespace treadle::tracing {

struct Outcome {
  /// Without findings. None on a rank of `mpirun` whose part another one reports.
  std::optional<profile::Profile> profile;
  int status = 0;  ///< as a shell gives it
};

/// With `keeps_output_free`, the program's standard output goes to standard error.
Outcome trace(const std::vector<std::string>& command, bool keeps_output_free);

}  // namespace treadle::tracing
