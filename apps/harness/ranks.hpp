// A command that `mpirun` has started. Only rank 0 prints, and only it may write files.
#pragma once

#include "base/cluster/job.hpp"

namespace treadle::harness {

enum class Ranks {
  first_alone,  ///< the others end at once
  together,     ///< as one job, on MPI
  apart,        ///< each as if there were no `mpirun`
};

/// A second base of a Command for which `first_alone` is not the way.
class RankAware {
 public:
  virtual ~RankAware() = default;
  /// Asked once its options are known.
  virtual Ranks ranks() const { return Ranks::together; }
};

inline bool is_first_rank() { return cluster::rank() == 0; }

/// Whether this process is to run the command. It may first be started again, on other cores.
bool take_part(Ranks ranks, char** words);

/// Ends the job. Gives the failure that this process is to report, if any. If this rank has failed
/// and the others do not soon notice, it reports by itself and exits, which makes `mpirun` end
/// them.
std::optional<cluster::Failure> end_ranks(const std::optional<cluster::Failure>& own,
                                          bool is_interrupted);

/// Writes a line of any rank's to standard error.
void note_from_rank(const std::string& line);

}  // namespace treadle::harness
