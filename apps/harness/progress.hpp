#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

namespace treadle::harness {

/// A bar on standard error, drawn only on a terminal and erased when it is destroyed.
///
///   ProgressBar bar("photons", photons);
///   program.call("simulate", arguments, device, {.progress = bar.callback()});
class ProgressBar {
 public:
  /// `total` is the number of iterations over all runs of `@progress` loops that the bar spans.
  /// With 0 the bar follows each run of a loop by itself.
  explicit ProgressBar(std::string label, std::uint64_t total = 0);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  /// For CallOptions::progress. Empty when standard error is not a terminal.
  std::function<void(std::int64_t finished, std::int64_t total)> callback();
  void rename(std::string label) { label_ = std::move(label); }
  /// Makes room for a line of output. The next report draws the bar again.
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  void advance(std::uint64_t finished, std::uint64_t loop_total);

  std::string label_;
  std::uint64_t total_;
  std::uint64_t finished_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_at_;
  bool is_drawn_ = false;
};

}  // namespace treadle::harness
