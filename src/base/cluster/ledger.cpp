#include "base/cluster/ledger.hpp"

#include <algorithm>
#include <cmath>

namespace treadle::cluster {
namespace {

/// The first chunk is brief even on a rank that is a thousand times slower than the others.
constexpr std::int64_t first_chunks_in_share = 65536;
constexpr double most_growth = 8;
constexpr double fading = 0.75;
/// About what it costs to ask for a chunk.
constexpr double least_seconds = 0.5e-3;

}  // namespace

Ledger::Ledger(std::int64_t count, int ranks)
    : count_(count),
      first_size_(std::max<std::int64_t>(count / first_chunks_in_share / ranks, 1)),
      next_(std::min(first_size_ * ranks, count)),
      accounts_(ranks) {}

double Ledger::size_for(const Account& account) const {
  const auto count = static_cast<double>(count_);
  double all_rates = 0;
  for (const Account& each : accounts_) all_rates += (each.seconds > 0 ? each : account).rate();
  const double share = account.rate() / all_rates;
  const double left = share * static_cast<double>(count_ - next_);
  const double cautious = std::min(left / 4, share * count / 32);
  // Many threads or a GPU take as long for a few iterations as for one each.
  const double grain = account.rate() * std::max(account.latency, least_seconds);
  const double efficient = std::max(std::min(8 * grain, left / 2), grain);
  return std::min(std::max(cautious, efficient), most_growth * account.last);
}

Chunk Ledger::take(int rank, double seconds) {
  Account& account = accounts_[rank];
  if (account.last == 0) {
    account.last = static_cast<double>(first_size_);
    return {std::min(rank * first_size_, count_), std::min((rank + 1) * first_size_, count_)};
  }
  if (next_ == count_) return {count_, count_};
  seconds = std::max(seconds, 1e-9);
  account.latency = account.seconds > 0 ? std::min(account.latency, seconds) : seconds;
  account.iterations = fading * account.iterations + account.last;
  account.seconds = fading * account.seconds + seconds;
  const double wanted = std::clamp(std::round(size_for(account)), 1.0, 0x1p62);
  const std::int64_t size = std::min(static_cast<std::int64_t>(wanted), count_ - next_);
  account.last = static_cast<double>(size);
  next_ += size;
  return {next_ - size, next_};
}

}  // namespace treadle::cluster
