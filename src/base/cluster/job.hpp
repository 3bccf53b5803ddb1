// Keeping the ranks in step. Each joint step starts with a check that all have come to the same
// one, so a rank that has failed or gone another way gives an error and not an endless wait.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/cluster/launcher.hpp"
#include "treadle/error.hpp"

namespace treadle::cluster {

struct Mpi;

/// Starts MPI at its first call, which waits for the other ranks to do so.
const Mpi& mpi();

/// Ends a step on the ranks that are sound, when another has failed.
class Interrupted : public Error {
 public:
  using Error::Error;
};

/// Waits for the other ranks. Throws unless all name the same `step`, and their `balance`s sum to
/// 0.
void meet(const std::string& step, std::uint64_t balance = 0);

/// `clean_up` runs before this rank's next `meet`, unless it is replaced. It ends a step that an
/// error has cut short.
void before_next_meeting(std::function<void()> clean_up);

struct Failure {
  int status = 1;
  std::string message;
};

/// Ends a piece of work on every rank, interrupting those that are at a step. Gives each the
/// failure of the first rank that had one.
std::optional<Failure> conclude(const std::optional<Failure>& own);

/// Ends MPI, which every rank must do. Without this it is ended when the process exits.
void leave();

/// `message` with the rank after its first line. Rank 0 speaks for the job, and is not named.
std::string on_rank(std::string message, int rank);

}  // namespace treadle::cluster
