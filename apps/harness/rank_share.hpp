// Sharing one machine's cores and GPUs among the ranks that run on it.
#pragma once

#include <string>

namespace treadle::harness {

/// Unless its user has chosen a binding, `mpirun` may confine a rank to one core. This gives it
/// part `part` of `parts` of the machine instead, and may start the command `words` again.
void take_cores(int part, int parts, char** words);

/// How many threads leave room for the other ranks; 0 if the cores that it may use are its own.
int threads_of_rank();

/// With a number for each GPU that `name` leaves open, so that ranks take the GPUs in turn.
std::string device_of_rank(const std::string& name);

}  // namespace treadle::harness
