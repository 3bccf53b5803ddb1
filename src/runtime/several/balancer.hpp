// Deals out the rows of one launch so that workers of unequal and changing speed end together.
//
// Each piece is a part of what its worker could do by the time that all would end, so pieces shrink
// and an error in a rate is made up for by the later ones.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace treadle::runtime {

struct Rows {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t count() const { return end - begin; }
};

/// It has no lock and reads no clock. Times are in seconds.
class Balancer {
 public:
  struct Worker {
    int device = 0;               ///< of which it is one stream
    double rate = 0;              ///< in rows a second; 0 until a trial has measured it
    std::int64_t trial_rows = 1;  ///< which fill it; the first piece, if it has no rate
    std::int64_t most_rows = INT64_MAX;
    std::int64_t halo_rows = 0;  ///< a smaller piece is mostly halo
  };

  /// `may_cut` says whether a piece may end before a row.
  Balancer(Rows rows, const std::vector<Worker>& workers, double now,
           std::function<bool(std::int64_t)> may_cut);

  /// Ends the worker's last piece and gives its next. An empty one means that it is done.
  Rows next(std::size_t worker, double now);
  double rate(std::size_t worker) const { return workers_[worker].rate; }

 private:
  struct State : Worker {
    bool is_active = true;
    std::int64_t busy_rows = 0;
    double busy_since = 0;
    std::int64_t largest_rows = 0;  ///< that it has ended; 0 if its rate was given
    double seconds = 0;             ///< that its rate rests on
  };

  static void learn(State& worker, double now);
  /// When the active workers but `absent` would end the rest, if it were shared perfectly.
  double horizon(double now, const State* absent) const;
  std::int64_t piece_for(const State& worker, double now) const;

  Rows left_;
  std::int64_t even_share_;
  double start_;
  std::vector<State> workers_;
  std::function<bool(std::int64_t)> may_cut_;
};

}  // namespace treadle::runtime
