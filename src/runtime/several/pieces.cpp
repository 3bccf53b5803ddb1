#include "runtime/several/pieces.hpp"

#include <algorithm>
#include <condition_variable>
#include <thread>
#include <utility>

namespace treadle::runtime {
namespace {

class Crew {
 public:
  Crew(std::deque<Station>& stations, const RowsOfLaunch& rows, const KernelDescriptor& kernel,
       const std::vector<double>& rates)
      : stations_(stations), rows_(rows), width_(static_cast<double>(rows.iterations_a_row())) {
    std::vector<Balancer::Worker> workers;
    for (std::size_t number = 0; number < stations.size(); ++number) {
      const Station& station = stations[number];
      const auto streams = static_cast<double>(station.stream_count());
      for (std::size_t stream = 0; stream < station.stream_count(); ++stream) {
        hands_.push_back({number, stream});
        workers.push_back(
            {static_cast<int>(number), rates[number] / streams / width_,
             (iterations_to_fill(station.device(), kernel) - 1) / rows.iterations_a_row() + 1,
             station.most_rows(), station.halo_rows()});
      }
    }
    balancer_.emplace(rows.rows(), workers, host_clock(),
                      [&rows](std::int64_t row) { return rows.may_cut(row); });
  }

  PiecesRun run(const std::stop_token& stop, const std::function<void(std::int64_t)>& ended) {
    {
      const std::stop_callback interrupter(stop, [&] {
        is_over_ = true;
        for (Station& station : stations_) station.device().interrupt();
      });
      guarded([&] { work_together(ended); });
    }
    // The devices are left without the failure that a request to stop has set.
    if (stop.stop_requested()) {
      for (Station& station : stations_) station.device().finish();
    }
    if (fault_) std::rethrow_exception(fault_);
    return summary();
  }

 private:
  struct Hand {
    std::size_t station;
    std::size_t stream;
    Rows first;
    std::vector<Piece> pieces;
    std::int64_t iterations = 0;
  };

  void work_together(const std::function<void(std::int64_t)>& ended) {
    for (std::size_t hand = 0; hand < hands_.size(); ++hand)
      hands_[hand].first = balancer_->next(hand, host_clock());
    // This thread has OpenMP's threads already, so it takes a CPU's part.
    const auto own = static_cast<std::size_t>(
        std::ranges::find_if(hands_,
                             [&](const Hand& hand) {
                               return stations_[hand.station].device().allocator() == nullptr;
                             }) -
        hands_.begin());
    working_ = hands_.size();
    std::vector<std::jthread> threads;
    for (std::size_t hand = 0; hand < hands_.size(); ++hand) {
      if (hand != own) threads.emplace_back([this, hand] { work(hand, nullptr); });
    }
    if (own < hands_.size()) work(own, &ended);
    for (bool is_done = false; !is_done;) {
      {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return working_ == 0 || unreported_ > 0; });
        is_done = working_ == 0;
      }
      guarded([&] { report(ended); });
    }
  }

  void guarded(const std::function<void()>& action) {
    try {
      action();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!fault_) fault_ = std::current_exception();
      is_over_ = true;
    }
  }

  void report(const std::function<void(std::int64_t)>& ended) {
    std::unique_lock lock(mutex_);
    const std::int64_t count = std::exchange(unreported_, 0);
    lock.unlock();
    if (count > 0 && !is_over_) ended(count);
  }

  void work(std::size_t number, const std::function<void(std::int64_t)>* ended) {
    Hand& hand = hands_[number];
    guarded([&] {
      for (Rows piece = hand.first; piece.count() > 0 && !is_over_;) {
        Reports reports = stations_[hand.station].run(hand.stream, piece, hand.pieces, is_over_);
        {
          const std::scoped_lock lock(mutex_);
          hand.iterations += rows_.iterations_of(piece).count();
          unreported_ += rows_.iterations_of(piece).count();
          if (reports.status.has_failed != 0) is_over_ = true;
          if (reports.status.has_failed != 0 || reports.status.log_used > 0)
            result_.reports.push_back(std::move(reports));
          piece = balancer_->next(number, host_clock());
        }
        ended != nullptr ? report(*ended) : changed_.notify_one();
      }
    });
    const std::scoped_lock lock(mutex_);
    --working_;
    changed_.notify_one();
  }

  PiecesRun summary() {
    result_.rates.resize(stations_.size());
    double lead_iterations = 0;
    double lead_seconds = 0;
    for (std::size_t number = 0; number < hands_.size(); ++number) {
      const Hand& hand = hands_[number];
      result_.rates[hand.station] += balancer_->rate(number) * width_;
      result_.pieces.insert(result_.pieces.end(), hand.pieces.begin(), hand.pieces.end());
      if (hand.station != 0) continue;
      lead_iterations += static_cast<double>(hand.iterations);
      for (const Piece& piece : hand.pieces)
        lead_seconds += piece.activity ? 0 : piece.end - piece.begin;
    }
    if (lead_seconds > 0) result_.lead_rate = lead_iterations / lead_seconds;
    return std::move(result_);
  }

  std::deque<Station>& stations_;
  const RowsOfLaunch& rows_;
  double width_;
  std::vector<Hand> hands_;
  std::atomic<bool> is_over_ = false;

  std::mutex mutex_;  ///< for all below
  std::condition_variable changed_;
  std::optional<Balancer> balancer_;
  std::size_t working_ = 0;
  std::int64_t unreported_ = 0;
  std::exception_ptr fault_;
  PiecesRun result_;
};

}  // namespace

std::int64_t iterations_to_fill(const Device& device, const KernelDescriptor& kernel) {
  const Target& target = device.target;
  if (!target.has_groups())
    return std::int64_t{device.host_threads()} * (kernel.has_teams ? 1 : 4 * target.lanes);
  if (target.max_team_size == 1) return kernel.has_teams ? 16 : 4096;
  return kernel.has_teams ? 1024 : 1 << 18;
}

PiecesRun run_in_pieces(std::deque<Station>& stations, const RowsOfLaunch& rows,
                        const KernelDescriptor& kernel, const std::vector<double>& rates,
                        const std::stop_token& stop,
                        const std::function<void(std::int64_t)>& ended) {
  return Crew(stations, rows, kernel, rates).run(stop, ended);
}

}  // namespace treadle::runtime
