// Which device holds each block of columns. It knows no real device, so it can be simulated.
#pragma once

#include <array>
#include <optional>

#include "linpack/problem.hpp"

namespace treadle::linpack {

enum class Rule { fixed, measured, experience };
inline constexpr std::array rule_names{"static", "measured", "experience"};

/// What is known of a device before a run.
struct Speed {
  double rate = 0;              ///< flops a second in updates; with 0 it gets no columns
  double seconds_per_byte = 0;  ///< between its memory and the host's
};

/// Takes away the rates of the slowest devices, if passing panels would cost more than they add.
void drop_unprofitable(std::vector<Speed>& speeds, const Problem& problem);

struct Move {
  std::int64_t block;
  std::size_t from;
  std::size_t to;
};

class Balancer {
 public:
  /// Deals the blocks in turns, so that at every step those that are left follow the rates.
  Balancer(const Problem& problem, Rule rule, std::vector<Speed> speeds);

  std::size_t owner(std::int64_t block) const { return owners_[block]; }
  std::vector<std::int64_t> blocks_of(std::size_t device) const;
  /// Whether one device has this panel and all that follows. Then it keeps them.
  bool is_alone(std::int64_t step) const;
  /// Tells it of a device's updates in one step.
  void observe(std::size_t device, const Effort& effort);
  /// The moves that repay their cost, to make before the updates of `step`. The next panel stays.
  std::vector<Move> rebalance(std::int64_t step);

 private:
  std::optional<Move> best_move(std::int64_t step) const;

  Problem problem_;
  Rule rule_;
  std::vector<Speed> speeds_;
  std::vector<std::size_t> owners_;
};

}  // namespace treadle::linpack
