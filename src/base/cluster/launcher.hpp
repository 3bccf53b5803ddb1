// What `mpirun` has told this process. None of it needs MPI.
#pragma once

namespace treadle::cluster {

struct Seat {
  int rank = 0;
  int size = 1;
  /// Among the ranks of this machine.
  int local_rank = 0;
  int local_size = 1;
};

/// Whether Open MPI's `mpirun` started this process, and it has not stayed out of the job.
bool is_launched();
/// Otherwise it is the only rank.
Seat seat();
inline int rank() { return seat().rank; }
inline int size() { return seat().size; }

/// Makes this process the only rank from now on, as `TREADLE_NO_CLUSTER=1` does from the start.
void stay_out();

}  // namespace treadle::cluster
