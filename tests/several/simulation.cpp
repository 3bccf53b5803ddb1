// The balancer on simulated devices, whose speeds are known and change. Nothing here is timed.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <queue>
#include <random>

#include "runtime/several/balancer.hpp"

namespace treadle::runtime {
namespace {

constexpr std::int64_t all_rows = 1'000'000;
constexpr double cost_of_a_piece = 30e-6;

/// In rows a second, before and after it changes.
struct Simulated {
  double early;
  double late;
  double changes_at;

  double rows_by(double time) const {
    return early * std::min(time, changes_at) + late * std::max(time - changes_at, 0.0);
  }
  double time_of(double rows) const {
    const double before = early * changes_at;
    return rows < before ? rows / early : changes_at + (rows - before) / late;
  }
};

/// When they would end with no idleness and no cost.
double ideal_end(const std::vector<Simulated>& devices) {
  double low = 0;
  double high = 1e6;
  for (int step = 0; step < 100; ++step) {
    double rows = 0;
    for (const Simulated& device : devices) rows += device.rows_by((low + high) / 2);
    (rows < all_rows ? low : high) = (low + high) / 2;
  }
  return high;
}

/// Gives the time of the end, and checks that every row is dealt once.
double simulate(
    const std::vector<Simulated>& devices, bool knows_rates,
    const std::function<bool(std::int64_t)>& may_cut = [](auto) { return true; }) {
  std::vector<Balancer::Worker> workers;
  using Event = std::pair<double, std::size_t>;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> free;
  for (const Simulated& device : devices) {
    free.emplace(0, workers.size());
    workers.push_back({static_cast<int>(workers.size()), knows_rates ? device.early : 0, 16});
  }
  Balancer balancer({0, all_rows}, workers, 0, may_cut);
  std::int64_t dealt = 0;
  double end = 0;
  for (; !free.empty(); free.pop()) {
    const auto [now, number] = free.top();
    end = now;
    const Rows piece = balancer.next(number, now);
    if (piece.count() == 0) continue;
    EXPECT_EQ(piece.begin, dealt);
    dealt = piece.end;
    EXPECT_TRUE(dealt == all_rows || may_cut(dealt));
    const Simulated& device = devices[number];
    free.emplace(
        device.time_of(device.rows_by(now + cost_of_a_piece) + static_cast<double>(piece.count())),
        number);
  }
  EXPECT_EQ(dealt, all_rows);
  return end;
}

TEST(SimulatedDevices, TwoToEightOfChangingSpeedEndTogether) {
  std::mt19937 random(1);
  const auto uniform = [&] { return static_cast<double>(random()) / 0x1p32; };
  double worst = 1;
  double sum = 0;
  int runs = 0;
  for (int count = 2; count <= 8; ++count) {
    for (int run = 0; run < 200; ++run, ++runs) {
      // Speeds differ by up to 30 times, and each changes by up to 3 times either way.
      std::vector<Simulated> devices(count);
      for (Simulated& device : devices) {
        device.early = device.late = 1e5 * std::pow(30, uniform());
      }
      const double steady = ideal_end(devices);
      for (Simulated& device : devices) {
        device.late *= std::pow(3, 2 * uniform() - 1);
        device.changes_at = steady * uniform();
      }
      const double efficiency = ideal_end(devices) / simulate(devices, run % 2 == 0);
      worst = std::min(worst, efficiency);
      sum += efficiency;
    }
  }
  std::cout << "simulated efficiency: mean " << sum / runs << ", worst " << worst << '\n';
  EXPECT_GT(sum / runs, 0.98);
  EXPECT_GT(worst, 0.95);
}

TEST(SimulatedDevices, AVerySlowOneDoesNotHoldUpTheEnd) {
  const Simulated fast{1e7, 1e7, 0};
  for (const double ratio : {30.0, 300.0, 3e3, 3e4}) {
    const Simulated slow{1e7 / ratio, 1e7 / ratio, 0};
    for (const bool knows_rates : {false, true})
      EXPECT_LT(simulate({fast, slow}, knows_rates), 1.05 * ideal_end({fast})) << ratio;
  }
}

TEST(SimulatedDevices, PiecesDoNotShrinkUnderAFixedCost) {
  // Each takes a second, whether for its halo or for iterations that all run at once.
  for (const Balancer::Worker worker :
       {Balancer::Worker{.trial_rows = 16, .halo_rows = 50'000}, {.trial_rows = 50'000}}) {
    Balancer balancer({0, all_rows}, {worker}, 0, [](auto) { return true; });
    int seconds = 0;
    while (balancer.next(0, seconds).count() > 0) ++seconds;
    EXPECT_LT(seconds, 40);
  }
}

TEST(SimulatedDevices, PiecesEndOnlyWhereTheyMay) {
  const std::vector<Simulated> devices(3, {1e6, 1e6, 0});
  const double end = simulate(devices, false, [](std::int64_t row) { return row % 8 == 0; });
  EXPECT_LT(end, 1.05 * ideal_end(devices));
}

}  // namespace
}  // namespace treadle::runtime
