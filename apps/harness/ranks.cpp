#include "harness/ranks.hpp"

#include <fmt/core.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

#include "harness/output.hpp"
#include "harness/rank_share.hpp"

namespace treadle::harness {
namespace {

/// Rank 0 is the first to lose patience, so that an error which all have met is shown once.
std::jthread report_if_kept_waiting(const cluster::Failure& failure) {
  return std::jthread([failure](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(
        lock, stop, std::chrono::seconds(is_first_rank() ? 2 : 4), [] { return false; });
    if (stop.stop_requested()) return;
    fmt::print(stderr, "{}\n", cluster::on_rank(failure.message, cluster::rank()));
    std::_Exit(failure.status);
  });
}

}  // namespace

bool take_part(Ranks ranks, char** words) {
  const cluster::Seat seat = cluster::seat();
  if (!cluster::is_launched()) return true;
  if (ranks == Ranks::together) {
    take_cores(seat.local_rank, seat.local_size, words);
    cluster::meet("the start");
    return true;
  }
  cluster::stay_out();
  if (ranks == Ranks::apart) return true;
  if (seat.rank > 0) return false;
  take_cores(0, 1, words);
  if (seat.size > 1)
    note(fmt::format("warning: this work is not shared among ranks, so 1 of the {} does it",
                     seat.size));
  return true;
}

std::optional<cluster::Failure> end_ranks(const std::optional<cluster::Failure>& own,
                                          bool is_interrupted) {
  if (cluster::size() == 1) return own;
  std::optional<cluster::Failure> failure;
  try {
    const std::jthread watchdog = own ? report_if_kept_waiting(*own) : std::jthread();
    failure = cluster::conclude(is_interrupted ? std::nullopt : own);
  } catch (const Error& error) {
    // Without MPI, each rank has to speak for itself.
    cluster::stay_out();
    return own.value_or(cluster::Failure{1, error.what()});
  }
  cluster::leave();
  return is_first_rank() ? failure : std::nullopt;
}

void note_from_rank(const std::string& line) {
  const std::string text = fmt::format("rank {}: {}\n", cluster::rank(), line);
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace treadle::harness
