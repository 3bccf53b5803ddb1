#include "observe/cadence.hpp"

#include <algorithm>
#include <cmath>

namespace treadle::observe {
namespace {

constexpr int times_to_settle = 32;
/// A prime, so that the samples do not keep step with a program's own periods.
constexpr int launches_a_sample = 7;
constexpr double longest_sampled_seconds = 500e-6;
/// How far from the mean a settled time is: a share of it, and the jitter of a launch.
constexpr double settled_share = 0.1;
constexpr double jitter_seconds = 3e-6;

}  // namespace

std::optional<double> Cadence::estimate(std::int64_t iterations) {
  const bool is_settled =
      alike_ == times_to_settle && iterations == iterations_ && mean_ < longest_sampled_seconds;
  untimed_ = is_settled ? (untimed_ + 1) % launches_a_sample : 0;
  return untimed_ == 0 ? std::nullopt : std::optional(mean_);
}

void Cadence::hear(std::int64_t iterations, double seconds) {
  const bool is_alike = iterations == iterations_ &&
                        std::abs(seconds - mean_) <= settled_share * mean_ + jitter_seconds;
  iterations_ = iterations;
  alike_ = is_alike ? std::min(alike_ + 1, times_to_settle) : 1;
  mean_ += (seconds - mean_) / alike_;
}

}  // namespace treadle::observe
