#include "conflict/report.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "harness/output.hpp"
#include "harness/plot.hpp"

namespace treadle::conflict {
namespace {

/// Halfway between the two plans.
struct Scene {
  Scene(const Traffic& traffic, const Conflict& conflict) {
    const double time = traffic.now + 60 * conflict.minutes;
    const Fix middle =
        between(fix_at(*conflict.first, time, traffic.is_round),
                fix_at(*conflict.second, time, traffic.is_round), 0.5, traffic.is_round);
    const auto [x, y] = coordinates_of(middle.place, traffic.is_round);
    across = x;
    up = y;
    altitude = middle.altitude;
  }

  double across = 0;
  double up = 0;
  double altitude = 0;
};

std::pair<const char*, const char*> axis_names(const Traffic& traffic) {
  if (traffic.is_round) return {"longitude", "latitude"};
  return {"x", "y"};
}

}  // namespace

std::string text_of(const Traffic& traffic, const std::vector<Conflict>& conflicts,
                    std::size_t most) {
  if (conflicts.empty() || most == 0) return "";
  const auto [across, up] = axis_names(traffic);
  std::string text =
      fmt::format("rank  {:<10} {:<10} probability      in  planned nmi {:>10} {:>10}  altitude\n",
                  "first", "second", across, up);
  for (std::size_t i = 0; i < std::min(conflicts.size(), most); ++i) {
    const Conflict& each = conflicts[i];
    const Scene scene(traffic, each);
    const auto seconds = std::lround(60 * each.minutes);
    text += fmt::format(
        "{:>4}  {:<10} {:<10} {:>11.3f} {:>4}:{:02} {:>12.1f} {:>10.2f} {:>10.2f} {:>9.0f}\n",
        i + 1, each.first->name, each.second->name, each.probability, seconds / 60, seconds % 60,
        each.distance, scene.across, scene.up, scene.altitude);
  }
  if (conflicts.size() > most)
    text += fmt::format("and {} more, which -o or --json gives\n", conflicts.size() - most);
  return text;
}

std::string csv_of(const Traffic& traffic, const std::vector<Conflict>& conflicts) {
  const auto [across, up] = axis_names(traffic);
  std::string text =
      fmt::format("first,second,probability,minutes,distance,{},{},altitude\n", across, up);
  for (const Conflict& each : conflicts) {
    const Scene scene(traffic, each);
    text += fmt::format("{},{},{:.4f},{:.3f},{:.2f},{:.4f},{:.4f},{:.0f}\n",
                        harness::csv_cell(each.first->name), harness::csv_cell(each.second->name),
                        each.probability, each.minutes, each.distance, scene.across, scene.up,
                        scene.altitude);
  }
  return text;
}

std::string json_of(const Traffic& traffic, const std::vector<Conflict>& conflicts,
                    const std::string& device, double seconds) {
  using Json = nlohmann::ordered_json;
  const auto [across, up] = axis_names(traffic);
  Json report{{"device", device},
              {"seconds", seconds},
              {"aircraft", traffic.plans.size()},
              {"conflicts", Json::array()}};
  for (const Conflict& each : conflicts) {
    const Scene scene(traffic, each);
    report["conflicts"].push_back({{"first", each.first->name},
                                   {"second", each.second->name},
                                   {"probability", each.probability},
                                   {"minutes", each.minutes},
                                   {"distance", each.distance},
                                   {across, scene.across},
                                   {up, scene.up},
                                   {"altitude", scene.altitude}});
  }
  return report.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string plot_of(const Traffic& traffic, const std::vector<Conflict>& conflicts) {
  harness::Curve clear{"clear"};
  harness::Curve involved{"in conflict"};
  harness::Curve possible{"under 0.5"};
  harness::Curve likely{"0.5 or more"};
  std::set<const Plan*> in_conflict;
  for (const Conflict& each : conflicts) {
    const Scene scene(traffic, each);
    harness::Curve& marks = each.probability < 0.5 ? possible : likely;
    marks.points.push_back({scene.across, scene.up});
    marks.errors.push_back(0);
    in_conflict.insert({each.first, each.second});
  }
  for (const Plan& plan : traffic.plans) {
    std::vector<harness::Point>& line = (in_conflict.contains(&plan) ? involved : clear).points;
    for (const Fix& fix : plan.fixes) {
      const auto [x, y] = coordinates_of(fix.place, traffic.is_round);
      if (traffic.is_round && !line.empty() && std::abs(x - line.back().x) > 180)
        line.push_back({NAN, NAN});
      line.push_back({x, y});
    }
    line.push_back({NAN, NAN});
  }
  const auto [across, up] = axis_names(traffic);
  const char* unit = traffic.is_round ? "degrees" : "nmi";
  harness::Figure figure(1);
  figure.add(harness::Chart{
      .title = fmt::format("{} aircraft, and where they may conflict", traffic.plans.size()),
      .across_label = fmt::format("{} ({})", across, unit),
      .up_label = fmt::format("{} ({})", up, unit),
      .curves = {clear, involved, possible, likely},
      .holds_zero = false});
  return figure.png();
}

}  // namespace treadle::conflict
