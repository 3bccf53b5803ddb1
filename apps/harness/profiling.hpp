// `--count` and `--report`, and the profile of a command's calls.
#pragma once

#include "harness/report_files.hpp"
#include "observe/profiler.hpp"

namespace treadle::harness {

class Profiling {
 public:
  void declare(Options& options);
  /// Whether one of its options was given.
  bool is_wanted() const { return counted_ || !files.paths().empty(); }
  bool has_count() const { return counted_.has_value(); }

  void start(const Device& device);
  bool has_started() const { return profiler_.has_value(); }
  /// Writes the files too.
  profile::Profile finish();

  ReportFiles files;

 private:
  std::optional<observe::Counted> counted_;
  std::optional<observe::Profiler> profiler_;
};

}  // namespace treadle::harness
