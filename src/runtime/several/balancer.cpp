#include "runtime/several/balancer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace treadle::runtime {
namespace {

/// Progress is reported, and a change of speed noticed, at least this often.
constexpr double longest_piece = 0.25;
/// A piece is not made shorter than this part of the whole run, as each has a fixed cost.
constexpr double shortest_part = 1.0 / 64;
constexpr double trial_growth = 8;
constexpr double never = std::numeric_limits<double>::infinity();

}  // namespace

Balancer::Balancer(Rows rows, const std::vector<Worker>& workers, double now,
                   std::function<bool(std::int64_t)> may_cut)
    : left_(rows),
      even_share_(rows.count() / std::ssize(workers)),
      start_(now),
      may_cut_(std::move(may_cut)) {
  for (const Worker& worker : workers) workers_.push_back({worker});
}

void Balancer::learn(State& worker, double now) {
  const auto rows = static_cast<double>(worker.busy_rows);
  const double seconds = std::max(now - worker.busy_since, 1e-9);
  // Short pieces are noisy, so earlier ones count for as long as this one at most. A piece that is
  // much larger than they were has filled the device better.
  const double weight =
      worker.busy_rows > 2 * worker.largest_rows ? 0 : std::min(worker.seconds / 2, seconds);
  if (worker.rate == 0 || worker.largest_rows > 0 || seconds > longest_piece / 100)
    worker.largest_rows = std::max(worker.largest_rows, worker.busy_rows);
  worker.rate = (rows + worker.rate * weight) / (seconds + weight);
  worker.seconds = seconds + weight;
  worker.busy_rows = 0;
}

double Balancer::horizon(double now, const State* absent) const {
  std::vector<std::pair<double, double>> joining;  // when, and at what rate
  for (const State& worker : workers_) {
    if (&worker == absent || !worker.is_active || worker.rate == 0) continue;
    const auto rows = static_cast<double>(worker.busy_rows);
    const double due = worker.busy_since + rows / worker.rate;
    // One that is late has slowed down.
    const bool is_late = rows > 0 && due < now;
    joining.emplace_back(std::max(due, now),
                         is_late ? rows / (now - worker.busy_since) : worker.rate);
  }
  std::ranges::sort(joining);
  double end = never;
  double rate = 0;
  auto work = static_cast<double>(left_.count());
  for (const auto& [when, more] : joining) {
    if (when >= end) break;
    rate += more;
    work += more * (when - now);
    end = now + work / rate;
  }
  return end;
}

std::int64_t Balancer::piece_for(const State& worker, double now) const {
  if (worker.rate == 0) return std::clamp<std::int64_t>(even_share_ / 4, 1, worker.trial_rows);
  if (now + 1 / worker.rate > horizon(now, &worker)) return 0;
  double own = 0;
  double all = 0;
  bool are_all_known = true;
  for (const State& other : workers_) {
    if (!other.is_active) continue;
    all += other.rate;
    own += other.device == worker.device ? other.rate : 0;
    are_all_known = are_all_known && other.rate > 0;
  }
  const double end = horizon(now, nullptr);
  // A device that has nearly all the speed takes more, as the others could make up for little.
  const double part = are_all_known && own > 0.9 * all ? 0.7 : 0.2;
  const double seconds =
      std::max((end - now) * part, std::min(end - now, (end - start_) * shortest_part));
  // A piece that is mostly halo, or leaves the device idle, would get no shorter for shrinking.
  const auto efficient = static_cast<double>(std::max(worker.trial_rows, worker.halo_rows));
  double rows = std::min(seconds * worker.rate, std::max(longest_piece * worker.rate, efficient));
  if (worker.largest_rows > 0)
    rows = std::min(rows, trial_growth * static_cast<double>(worker.largest_rows));
  return std::max<std::int64_t>(std::llround(rows), 1);
}

Rows Balancer::next(std::size_t number, double now) {
  State& worker = workers_[number];
  if (worker.busy_rows > 0) learn(worker, now);
  const std::int64_t count =
      left_.count() == 0 ? 0 : std::min({piece_for(worker, now), worker.most_rows, left_.count()});
  Rows piece{left_.begin, left_.begin + count};
  while (count > 0 && piece.end < left_.end && !may_cut_(piece.end))
    piece.end = std::min(piece.end + 1 + (piece.count() - count) / 64, left_.end);
  left_.begin = piece.end;
  worker.is_active = count > 0;
  worker.busy_rows = piece.count();
  worker.busy_since = now;
  return piece;
}

}  // namespace treadle::runtime
