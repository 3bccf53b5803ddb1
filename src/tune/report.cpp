#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "profile/units.hpp"
#include "reports/text.hpp"
#include "tune/tuner.hpp"

namespace treadle::tune {
namespace {

using reports::paragraph;
using reports::printable;

std::string_view word_for(Attempt::Status status) {
  constexpr std::array words{"timed", "unavailable", "same code", "fails", "differs"};
  return words.at(static_cast<std::size_t>(status));
}

bool is_measurable(const Duel& duel) { return duel.rival_is_faster() || duel.rival_is_slower(); }

bool has_effect(const Alternative& each) {
  return is_measurable(each.duel) || each.status >= Attempt::Status::failed;
}

std::string alternatives_text(const Contribution& contribution) {
  std::vector<std::string> parts;
  for (const Alternative& each : contribution.alternatives) {
    parts.push_back(each.status != Attempt::Status::ready
                        ? fmt::format("{}: {}", each.value, word_for(each.status))
                        : fmt::format("{}: {}{:.2f}x", each.value,
                                      is_measurable(each.duel) ? "" : "~", each.duel.ratio));
  }
  return printable(fmt::format("{}", fmt::join(parts, ", ")));
}

std::string ablation_text(const std::vector<Contribution>& ablation) {
  const auto label = [](const Contribution& each) {
    return printable(fmt::format("{} = {}", each.knob.name, each.knob.chosen));
  };
  const auto matters = [](const Contribution& each) {
    return std::ranges::any_of(each.alternatives, has_effect);
  };
  std::size_t width = 0;
  for (const Contribution& each : ablation) {
    if (matters(each)) width = std::max(width, std::min<std::size_t>(label(each).size(), 60));
  }
  std::string text = "\nThe time with one choice changed, where ~ is within the noise:\n";
  std::vector<std::string> idle;
  for (const Contribution& each : ablation) {
    if (matters(each)) {
      text += paragraph(fmt::format("  {:{}}  ", label(each), width), alternatives_text(each));
    } else {
      idle.push_back(printable(each.knob.name));
    }
  }
  if (!idle.empty())
    text += paragraph("  No measurable effect: ", fmt::format("{}", fmt::join(idle, ", ")));
  return text;
}

nlohmann::ordered_json ablation_json(const std::vector<Contribution>& ablation) {
  auto all = nlohmann::ordered_json::array();
  for (const Contribution& contribution : ablation) {
    auto alternatives = nlohmann::ordered_json::array();
    for (const auto& [value, status, duel] : contribution.alternatives) {
      alternatives.push_back({{"value", value}, {"status", word_for(status)}});
      if (status != Attempt::Status::ready) continue;
      alternatives.back().update({{"ratio", duel.ratio},
                                  {"range", {duel.low, duel.high}},
                                  {"is_measurable", is_measurable(duel)}});
    }
    all.push_back({{"choice", contribution.knob.name},
                   {"value", contribution.knob.chosen},
                   {"alternatives", alternatives}});
  }
  return all;
}

}  // namespace

std::string text_of(const Report& report) {
  using profile::seconds_text;
  const driver::Tuned& result = report.result;
  const Duel& gain = report.found.gain;
  std::string text = paragraph("Function  ", printable(result.function + " for " +
                                                       driver::sizes_text(result.sizes))) +
                     paragraph("Device    ", printable(result.device)) +
                     fmt::format("Tried     {} form{} in {:.0f} s{}\n", report.found.forms,
                                 report.found.forms == 1 ? "" : "s", report.seconds,
                                 report.found.is_finished ? "" : ", and ran out of time") +
                     fmt::format("Untuned   {}\n", seconds_text(result.untuned_seconds));
  text +=
      result.choices.empty()
          ? fmt::format("Tuned     no other form {}\n",
                        report.found.forms == 1 ? "was tried" : "is measurably faster")
          : fmt::format(
                "Tuned     {}, {:.2f} times as fast ({:.2f} to {:.2f}, from {} pairs of calls)\n",
                seconds_text(result.seconds), 1 / gain.ratio, 1 / gain.high, 1 / gain.low,
                gain.pairs);
  for (const auto& [name, value] : result.choices)
    text += fmt::format("          {}\n", printable(name + " = " + value));
  for (const Rejection& each : report.found.rejections)
    text += paragraph("Rejected  ", printable(each.knob + " = " + each.value + ": " + each.cause));
  text +=
      fmt::format("{}  {}\n", report.is_saved ? "Saved in" : "Kept    ", printable(report.path));
  return report.ablation ? text + ablation_text(*report.ablation) : text;
}

std::string json_of(const std::vector<Report>& reports) {
  auto all = nlohmann::ordered_json::array();
  for (const Report& report : reports) {
    const driver::Tuned& result = report.result;
    const Duel& gain = report.found.gain;
    auto rejected = nlohmann::ordered_json::array();
    for (const Rejection& each : report.found.rejections)
      rejected.push_back({{"choice", each.knob}, {"value", each.value}, {"cause", each.cause}});
    all.push_back({{"function", result.function},
                   {"device", result.device},
                   {"sizes", result.sizes},
                   {"forms", report.found.forms},
                   {"is_finished", report.found.is_finished},
                   {"untuned_seconds", result.untuned_seconds},
                   {"seconds", result.seconds},
                   {"speed_up", 1 / gain.ratio},
                   {"speed_up_range", {1 / gain.high, 1 / gain.low}},
                   {"choices", result.choices},
                   {"rejected", rejected},
                   {"is_saved", report.is_saved},
                   {"path", report.path}});
    if (report.ablation) all.back()["ablation"] = ablation_json(*report.ablation);
  }
  return all.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace treadle::tune
