// The dealing of chunks, among simulated ranks on a modelled clock.
#include "base/cluster/ledger.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace treadle::cluster {
namespace {

/// The seconds that a rank takes for a chunk which it starts at `now`.
using Model = std::function<double(int rank, const Chunk& chunk, double now)>;

constexpr double seconds_to_ask = 0.3e-3;

/// When the last rank ends.
double simulated(std::int64_t count, int ranks, const Model& model) {
  Ledger ledger(count, ranks);
  std::vector<double> free_at(ranks);
  std::vector<double> taken(ranks);
  std::int64_t dealt = 0;
  while (true) {
    const auto rank = static_cast<int>(std::ranges::min_element(free_at) - free_at.begin());
    const Chunk chunk = ledger.take(rank, taken[rank]);
    EXPECT_EQ(chunk.begin, dealt);
    if (chunk.begin == chunk.end) break;
    dealt = chunk.end;
    taken[rank] = model(rank, chunk, free_at[rank]);
    free_at[rank] += taken[rank] + seconds_to_ask;
  }
  EXPECT_EQ(dealt, count);
  return std::ranges::max(free_at);
}

double length(const Chunk& chunk) { return static_cast<double>(chunk.end - chunk.begin); }

TEST(Ledger, RanksOfAnySpeedEndTogether) {
  for (const std::vector<double>& rates : std::vector<std::vector<double>>{
           {1, 1}, std::vector<double>(16, 1), {1, 2, 4, 8}, {1000, 1, 1, 1}, {1, 1000}}) {
    double total = 0;
    for (const double rate : rates) total += rate * 1e6;
    const double seconds = simulated(
        std::llround(2 * total), static_cast<int>(rates.size()),
        [&](int rank, const Chunk& chunk, double) { return length(chunk) / rates[rank] / 1e6; });
    EXPECT_LT(seconds, 2 * 1.02) << rates.size() << " ranks, the first at " << rates[0];
  }
}

TEST(Ledger, KeepsAChunkForALateRankUntilItIsClosed) {
  Ledger ledger(100, 3);
  double dealt = 0;
  while (const double more = length(ledger.take(0, 1e-6))) dealt += more;
  EXPECT_EQ(dealt, 98);
  EXPECT_EQ(length(ledger.take(2, 0)), 1);
  EXPECT_EQ(length(ledger.take(2, 1)), 0);
  ledger.close();
  EXPECT_EQ(length(ledger.take(1, 0)), 0);
}

TEST(Ledger, FollowsARankThatSlowsDown) {
  const double seconds = simulated(25'000'000, 4, [](int rank, const Chunk& chunk, double now) {
    return length(chunk) / (rank == 2 && now > 3.1 ? 1e5 : 1e6);
  });
  EXPECT_LT(seconds, (3.1 + (25 - 4 * 3.1) / 3.1) * 1.03);
}

TEST(Ledger, BalancesIterationsThatGrow) {
  const auto work_before = [](std::int64_t i) { return std::pow(static_cast<double>(i) / 1e5, 2); };
  const double seconds = simulated(100'000, 8, [&](int, const Chunk& chunk, double) {
    return 80 * (work_before(chunk.end) - work_before(chunk.begin));
  });
  EXPECT_LT(seconds, 10 * 1.02);
}

TEST(Ledger, KeepsWideDevicesFull) {
  // A chunk runs in waves, each of which takes as long however few iterations it has.
  for (const std::int64_t width : {16, 100'000}) {
    const double seconds = simulated(4 * 200 * width, 4, [&](int, const Chunk& chunk, double) {
      return 0.05 * std::ceil(length(chunk) / static_cast<double>(width));
    });
    EXPECT_LT(seconds, 10 * 1.15) << width;
  }
}

}  // namespace
}  // namespace treadle::cluster
