// `--checkpoint`: simulating in pieces, and saving the tallies between them.
#pragma once

#include "harness/own_function.hpp"
#include "mcml/simulation.hpp"

namespace treadle::mcml {

/// Every rank has one. Rank 0 alone reads and writes the file, and has the whole tallies.
class Checkpoint {
 public:
  /// Resumes from `path` if that exists. Throws, and leaves it as it is, if it is for other work.
  Checkpoint(std::string path, double interval, const std::vector<Run>& runs, std::uint64_t seed,
             Device device);

  /// Simulates the photons that the run still lacks. On rank 0, gives what `simulate` would.
  Value finish_run(std::size_t index, const CallOptions& options);
  const Tallies& tallies(std::size_t index) const { return tallies_[index]; }

 private:
  void load();
  void save();

  std::string path_;
  double interval_;  ///< in seconds
  const std::vector<Run>& runs_;
  std::uint64_t seed_;
  Device device_;
  std::vector<Tallies> tallies_;
  harness::Stopwatch since_save_;
  bool has_news_ = false;
};

}  // namespace treadle::mcml
