#include "tune/duel.hpp"

#include <algorithm>
#include <cmath>

namespace treadle::tune {
namespace {

/// With fewer, even a rival that wins them all may have had luck.
constexpr int least_pairs = 6;
constexpr int most_pairs = 41;
constexpr double enough_seconds = 0.25;
/// Where code and data happen to lie is worth this much, and changes with the next process.
constexpr double least_difference = 0.02;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

/// How many values at each end of `count` sorted ones the median's range leaves out: the sign test.
int outliers(int count) {
  double chance = std::pow(0.5, count);
  double tail = 0;
  for (int heads = 0;; ++heads) {
    tail += chance;
    if (tail > 0.025) return std::max(heads - 1, 0);
    chance *= static_cast<double>(count - heads) / (heads + 1);
  }
}

}  // namespace

bool Duel::rival_is_faster() const { return high < 1 && ratio < 1 - least_difference; }

bool Duel::rival_is_slower() const { return low > 1 && ratio > 1 + least_difference; }

Duel duel(Form& holder, Form& rival) {
  std::vector<double> held;
  std::vector<double> rivalled;
  std::vector<double> ratios;
  double spent = 0;
  int pairs = 0;
  while (pairs < most_pairs && (pairs < least_pairs || spent < enough_seconds)) {
    // Each goes first by turns, as the second finds the caches as the first has left them.
    if (pairs % 2 == 0) held.push_back(holder.run());
    rivalled.push_back(rival.run());
    if (pairs % 2 != 0) held.push_back(holder.run());
    ratios.push_back(rivalled.back() / held.back());
    spent += rivalled.back() + held.back();
    if (++pairs == 3 && spent >= enough_seconds && std::ranges::min(ratios) > 2) break;
  }
  std::ranges::sort(ratios);
  const int ends = outliers(pairs);
  return {median(ratios), ratios[ends], ratios[pairs - 1 - ends],
          pairs,          median(held), median(rivalled)};
}

}  // namespace treadle::tune
