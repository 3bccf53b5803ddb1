#include "observe/cadence.hpp"

#include <gtest/gtest.h>

#include <functional>

namespace treadle::observe {
namespace {

struct Totals {
  int timed = 0;
  double recorded = 0;
  double spent = 0;
};

Totals of_launches(const std::function<double(int)>& seconds_of, bool grows = false) {
  Cadence cadence;
  Totals totals;
  for (int launch = 0; launch < 7000; ++launch) {
    const std::int64_t iterations = grows ? launch + 1 : 1;
    const std::optional<double> estimate = cadence.estimate(iterations);
    if (!estimate) cadence.hear(iterations, seconds_of(launch));
    totals.timed += estimate ? 0 : 1;
    totals.recorded += estimate.value_or(seconds_of(launch));
    totals.spent += seconds_of(launch);
  }
  return totals;
}

TEST(Cadence, SamplesASteadyKernelAndFollowsAChange) {
  const Totals totals = of_launches([](int launch) { return launch < 3000 ? 1e-4 : 2e-4; });
  EXPECT_LT(totals.timed, 1100);
  EXPECT_NEAR(totals.recorded / totals.spent, 1, 1e-3);
}

TEST(Cadence, TimesEachLaunchThatIsLongOrUnlikeTheOthers) {
  EXPECT_EQ(of_launches([](int) { return 1e-3; }).timed, 7000);
  EXPECT_EQ(of_launches([](int launch) { return launch % 20 == 0 ? 4e-4 : 1e-4; }).timed, 7000);
  EXPECT_EQ(of_launches([](int) { return 1e-4; }, true).timed, 7000);
}

}  // namespace
}  // namespace treadle::observe
