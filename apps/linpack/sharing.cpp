#include "linpack/sharing.hpp"

#include <cmath>

namespace treadle::linpack {
namespace {

/// The weight of one step against all earlier experience.
constexpr double learning = 0.25;
/// A rate that is off by more than this factor is no noise, and has most of the weight.
constexpr double surprise = 1.5;
/// A block that moves is also copied out of one matrix and into another.
constexpr double copy_seconds_per_byte = 2e-10;
/// A gain is only a forecast, so it must be this many times the cost.
constexpr double margin = 2;

}  // namespace

void drop_unprofitable(std::vector<Speed>& speeds, const Problem& problem) {
  std::vector<Speed*> ranked;
  ranked.reserve(speeds.size());
  for (Speed& speed : speeds) ranked.push_back(&speed);
  std::ranges::stable_sort(ranked, std::greater(), [](const Speed* each) { return each->rate; });
  // The panels are half of the matrix. Each goes to the host, and on from there.
  const double bytes = problem.height(0) * problem.height(0) * sizeof(double);
  double rate = 0;
  double slowest_link = 0;
  double best = HUGE_VAL;
  std::size_t kept = 1;
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    rate += ranked[i]->rate;
    slowest_link = std::max(slowest_link, ranked[i]->seconds_per_byte);
    const double seconds = problem.flops() / rate + (i > 0 ? bytes * slowest_link : 0);
    if (seconds < best) kept = i + 1;
    best = std::min(best, seconds);
  }
  for (std::size_t i = kept; i < ranked.size(); ++i) ranked[i]->rate = 0;
}

Balancer::Balancer(const Problem& problem, Rule rule, std::vector<Speed> speeds)
    : problem_(problem), rule_(rule), speeds_(std::move(speeds)), owners_(problem.blocks()) {
  // The last blocks stay the longest, so they are dealt first. Each device starts with the load of
  // a panel, for which the others would have to wait if it is slow.
  std::vector<double> loads(speeds_.size(), 1);
  const auto finish = [&](std::size_t device) {
    return (loads[device] + 1) / speeds_[device].rate;
  };
  for (auto owner = owners_.rbegin(); owner != owners_.rend(); ++owner) {
    for (std::size_t device = 1; device < speeds_.size(); ++device) {
      if (finish(device) < finish(*owner)) *owner = device;
    }
    ++loads[*owner];
  }
}

std::vector<std::int64_t> Balancer::blocks_of(std::size_t device) const {
  std::vector<std::int64_t> blocks;
  for (std::int64_t block = 0; block < problem_.blocks(); ++block) {
    if (owners_[block] == device) blocks.push_back(block);
  }
  return blocks;
}

bool Balancer::is_alone(std::int64_t step) const {
  return std::count(owners_.begin() + step, owners_.end(), owners_[step]) ==
         problem_.blocks() - step;
}

void Balancer::observe(std::size_t device, const Effort& effort) {
  if (effort.rate() == 0) return;
  double& rate = speeds_[device].rate;
  if (rule_ == Rule::measured) rate = effort.rate();
  if (rule_ != Rule::experience) return;
  const bool has_changed = std::max(rate / effort.rate(), effort.rate() / rate) > surprise;
  rate = std::lerp(rate, effort.rate(), has_changed ? 0.9 : learning);
}

/// Moving a block changes the loads of two devices at each step until it is the panel. At each, the
/// gain is how much sooner the later of the two ends.
std::optional<Move> Balancer::best_move(std::int64_t step) const {
  std::optional<Move> best;
  double best_profit = 0;
  std::vector<double> loads(speeds_.size(), 1);
  for (std::int64_t block = step + 1; block < problem_.blocks(); ++block) ++loads[owners_[block]];
  const auto width = static_cast<double>(problem_.block);
  for (std::size_t from = 0; from < speeds_.size(); ++from) {
    for (std::size_t to = 0; to < speeds_.size(); ++to) {
      const Speed& giver = speeds_[from];
      const Speed& taker = speeds_[to];
      if (from == to || giver.rate == 0 || taker.rate == 0) continue;
      double profit = -margin * problem_.height(0) * width * sizeof(double) *
                      (giver.seconds_per_byte + taker.seconds_per_byte + copy_seconds_per_byte);
      double given = loads[from];
      double taken = loads[to];
      for (std::int64_t block = step + 1; block < problem_.blocks(); ++block) {
        const double sooner = std::max(given / giver.rate, taken / taker.rate) -
                              std::max((given - 1) / giver.rate, (taken + 1) / taker.rate);
        profit += sooner * width * problem_.column_flops(block - 1);
        if (owners_[block] == from && block > step + 1 && profit > best_profit) {
          best = {block, from, to};
          best_profit = profit;
        }
        given -= owners_[block] == from ? 1 : 0;
        taken -= owners_[block] == to ? 1 : 0;
      }
    }
  }
  return best;
}

std::vector<Move> Balancer::rebalance(std::int64_t step) {
  std::vector<Move> moves;
  if (rule_ == Rule::fixed || is_alone(step)) return moves;
  const std::vector<std::size_t> before = owners_;
  for (std::int64_t turn = step; turn < problem_.blocks(); ++turn) {
    const std::optional<Move> move = best_move(step);
    if (!move) break;
    owners_[move->block] = move->to;
  }
  for (std::int64_t block = step; block < problem_.blocks(); ++block) {
    if (owners_[block] != before[block]) moves.push_back({block, before[block], owners_[block]});
  }
  return moves;
}

}  // namespace treadle::linpack
