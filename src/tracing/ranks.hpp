// Lets the copies of `treadle profile` that `mpirun` starts make one report, without MPI.
#pragma once

#include "tracer/format.hpp"

namespace treadle::tracing {

/// A folder that the ranks of one job share: a temporary one if they are on one machine, and else
/// one in the working directory.
class Meeting {
 public:
  explicit Meeting(tracer::Rank rank);
  Meeting(const Meeting&) = delete;
  Meeting& operator=(const Meeting&) = delete;
  /// The rank that reports removes the folder.
  ~Meeting();

  const std::string& folder() const { return folder_; }

  /// Waits for the other ranks, and is true on the one that is to report. The others return only
  /// when that process has ended, since `mpirun` kills every rank once one exits with a failure.
  /// A rank that failed waits briefly, as the others may be waiting for it.
  bool is_chosen_to_report(bool has_failed);

 private:
  std::string mark(const char* event, int rank) const;
  void wait_for_others(bool has_failed) const;

  tracer::Rank rank_;
  std::string folder_;
  int lock_ = -1;  ///< of a file that is empty until a rank is chosen
  bool is_chosen_ = false;
};

}  // namespace treadle::tracing
