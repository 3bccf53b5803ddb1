#include "conflict/detection.hpp"

#include <algorithm>
#include <cmath>

#include "harness/own_function.hpp"
#include "harness/progress.hpp"

namespace treadle::conflict {
namespace {

constexpr double longest_leg = 100;  // nmi, on a round earth

std::vector<Fix> fixes_within(const Plan& plan, double begin, double end, bool is_round) {
  std::vector<Fix> kept;
  for (std::size_t i = 1; i < plan.fixes.size(); ++i) {
    const Fix& from = plan.fixes[i - 1];
    const Fix& to = plan.fixes[i];
    if (std::max(from.time, begin) >= std::min(to.time, end)) continue;
    const double first = std::max((begin - from.time) / (to.time - from.time), 0.0);
    const double last = std::min((end - from.time) / (to.time - from.time), 1.0);
    const double miles =
        is_round ? (last - first) * distance_between(from.place, to.place, true) : 0;
    const int legs = 1 + static_cast<int>(miles / longest_leg);
    // After a jump, the leg's start is new too.
    const bool is_joined = !kept.empty() && plan.fixes[i - 2].time < from.time;
    for (int k = is_joined ? 1 : 0; k <= legs; ++k)
      kept.push_back(between(from, to, std::lerp(first, last, 1.0 * k / legs), is_round));
  }
  return kept;
}

Arguments arguments_for(const Traffic& traffic, const Rules& rules) {
  std::vector<std::int32_t> starts{0};
  for (const Plan& plan : traffic.plans)
    starts.push_back(starts.back() + static_cast<std::int32_t>(plan.fixes.size()));
  std::vector<float> times;
  std::vector<float> altitudes;
  Value places = Value::zeros(Scalar::f32, {starts.back(), 3});
  auto next = places.mutable_elements<float>().begin();
  for (const Plan& plan : traffic.plans) {
    for (const Fix& fix : plan.fixes) {
      times.push_back(static_cast<float>((fix.time - traffic.now) / 60));
      altitudes.push_back(static_cast<float>(fix.altitude));
      next = std::ranges::copy(fix.place, next).out;
    }
  }
  std::vector<Value> settings;
  for (const double each : {rules.separation, rules.vertical, rules.along_rate, rules.cross_rate,
                            rules.cross_limit, rules.after, rules.threshold})
    settings.push_back(Value::of(static_cast<float>(each)));
  settings.push_back(Value::of(traffic.is_round));
  return {{"points", Value::record({"time", "place", "altitude"},
                                   {Value::array(times), places, Value::array(altitudes)})},
          {"starts", Value::array(starts)},
          {"rules", Value::record({"separation", "vertical", "along_rate", "cross_rate",
                                   "cross_limit", "after", "threshold", "is_round"},
                                  settings)}};
}

}  // namespace

void cut_to_outlook(Traffic& traffic, double seconds) {
  for (Plan& plan : traffic.plans)
    plan.fixes = fixes_within(plan, traffic.now, traffic.now + seconds, traffic.is_round);
  std::erase_if(traffic.plans, [](const Plan& plan) { return plan.fixes.empty(); });
}

std::vector<Conflict> detect(const Traffic& traffic, const Rules& rules, const Device& device) {
  const harness::OwnFunction function("conflict", "detect");
  Arguments arguments = arguments_for(traffic, rules);
  harness::ProgressBar bar("aircraft");
  const Value found = function.call(arguments, device, {.progress = bar.callback()});
  std::vector<Conflict> conflicts(found["first"].count());
  for (std::size_t i = 0; i < conflicts.size(); ++i) {
    const auto plan = [&](const char* name) {
      return &traffic.plans[found[name].elements<std::int32_t>()[i]];
    };
    const auto number = [&](const char* name) { return found[name].elements<float>()[i]; };
    conflicts[i] = {plan("first"), plan("second"), number("probability"), number("time"),
                    number("distance")};
  }
  std::ranges::sort(conflicts, {}, [](const Conflict& each) {
    return std::tuple(-std::round(1000 * each.probability), each.minutes, each.first, each.second);
  });
  return conflicts;
}

}  // namespace treadle::conflict
