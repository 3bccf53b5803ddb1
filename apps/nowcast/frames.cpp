#include "nowcast/frames.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>

#include "formats/convert.hpp"
#include "formats/format.hpp"
#include "harness/options.hpp"

namespace treadle::nowcast {
namespace {

// The bytes of ODIM, which FMI's composites share.
constexpr double byte_gain = 0.5;
constexpr double no_echo = -32;
constexpr double byte_no_data = 255;
/// No radar measures beyond this, so such a value is a code.
constexpr double max_dbz = 98;
constexpr std::int64_t min_side = 16;
constexpr std::int64_t max_side = 16384;
constexpr double max_gap = 180;
constexpr double max_lead = 720;

/// The minutes since 1970 of a text that starts as 201609281600 or 2016-09-28T16:00:30 does.
std::optional<double> leading_time(std::string_view text) {
  const auto field = [&](std::size_t digits, std::string_view separators) {
    if (!text.empty() && separators.find(text[0]) != std::string_view::npos) text.remove_prefix(1);
    if (std::min(text.find_first_not_of("0123456789"), text.size()) < digits) return -1;
    const int number = std::stoi(std::string(text.substr(0, digits)));
    text.remove_prefix(digits);
    return number;
  };
  const int year = field(4, "");
  const int month = field(2, "-_.");
  const int day = field(2, "-_.");
  const int hour = field(2, "-_.T ");
  // Seconds are set off as the minutes are, so the 05 of 1600_05 is none.
  const std::string_view separator = text.substr(0, text.find_first_of("-_.:") == 0 ? 1 : 0);
  const int minute = field(2, separator);
  const int second = field(2, separator);
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (year < 1950 || year > 2200 || std::min({month, day, hour, minute}) < 0 || !date.ok() ||
      hour > 23 || minute > 59) {
    return std::nullopt;
  }
  const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  return (days * 24 + hour) * 60 + minute + (second > 0 && second < 60 ? second / 60.0 : 0);
}

double time_in_name(const std::string& path) {
  const std::string name = std::filesystem::path(path).filename();
  for (std::size_t start = 0; start < name.size(); ++start) {
    if (start > 0 && name[start - 1] >= '0' && name[start - 1] <= '9') continue;
    if (const auto time = leading_time(std::string_view(name).substr(start))) return *time;
  }
  throw harness::UsageError(fmt::format(
      "{}: the name has no time such as 201609281600; give the frames in order, with --interval",
      path));
}

/// To the second, so that equal leads compare equal.
double minutes_between(double earlier, double later) {
  return std::round((later - earlier) * 60) / 60;
}

void take_times_from_names(Schedule& schedule) {
  std::vector<Moment>& inputs = schedule.inputs;
  for (Moment& input : inputs) input.minute = time_in_name(input.path);
  std::ranges::stable_sort(inputs, {}, &Moment::minute);
  const Moment latest = inputs.back();
  for (Moment& input : inputs) input.minute = minutes_between(latest.minute, input.minute);
  for (std::size_t k = 1; k < inputs.size(); ++k) {
    const double gap = inputs[k].minute - inputs[k - 1].minute;
    if (gap > 0 && gap <= max_gap) continue;
    throw Error(fmt::format("{} and {} are {:g} minutes apart; frames need 1 second to {} minutes",
                            inputs[k - 1].path, inputs[k].path, gap, max_gap));
  }
  for (Moment& later : schedule.observed) {
    later.minute = minutes_between(latest.minute, time_in_name(later.path));
    if (later.minute <= 0 || later.minute > max_lead) {
      throw Error(fmt::format("--verify {}: it must be later than {}, by at most {} minutes",
                              later.path, latest.path, max_lead));
    }
    schedule.leads.push_back(later.minute);
  }
}

}  // namespace

Value read_frame(const std::string& path, const Coding& coding) {
  const Value stored = formats::load(
      path, {.kind = Type::Kind::parameter, .shape = {any_size, any_size}, .name = "T"});
  const Shape& shape = stored.shape();
  if (std::ranges::min(shape) < min_side || std::ranges::max(shape) > max_side) {
    throw Error(fmt::format("{}: it is {} x {}, and each side must be from {} to {}", path,
                            shape[1], shape[0], min_side, max_side));
  }
  const bool is_byte = stored.scalar() == Scalar::u8;
  if (!is_byte && !is_float(stored.scalar()) && !coding.gain) {
    throw Error(fmt::format("{}: its values are {}; say what they mean with --gain and --offset",
                            path, stored.type().element().spelling()));
  }
  const double gain = coding.gain.value_or(is_byte ? byte_gain : 1);
  const double offset = coding.offset.value_or(is_byte ? no_echo : 0);
  const double no_data = coding.no_data.value_or(is_byte ? byte_no_data : NAN);

  const Value wide = formats::convert(stored, Scalar::f64, path);
  const std::span<const double> values = wide.elements<double>();
  Value frame = Value::zeros(Scalar::f32, shape);
  const std::span<float> dbz = frame.mutable_elements<float>();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool is_missing = static_cast<float>(values[i]) == static_cast<float>(no_data);
    const double level = is_missing ? NAN : gain * values[i] + offset;
    if (std::abs(level) > max_dbz && level != -HUGE_VAL) {
      throw Error(fmt::format(
          "{}: the {} at x {}, y {} would be {:g} dBZ; check --gain, --offset and --no-data", path,
          values[i], i % shape[1], i / shape[1], level));
    }
    dbz[i] = static_cast<float>(std::max(level, no_echo));
  }
  if (std::ranges::all_of(dbz, [](float level) { return std::isnan(level); }))
    throw Error(fmt::format("{}: no pixel has data", path));
  return frame;
}

Value stored_frame(const std::string& path, const Value& frame) {
  Value stored = frame;
  if (path.ends_with(".png") || path.ends_with(".pgm")) {
    stored = Value::zeros(Scalar::u8, frame.shape());
    std::ranges::transform(
        frame.elements<float>(), stored.mutable_elements<std::uint8_t>().begin(), [](float dbz) {
          const double code = std::clamp((dbz - no_echo) / byte_gain, 0.0, byte_no_data - 1);
          return std::lround(std::isnan(dbz) ? byte_no_data : code);
        });
  }
  return stored;
}

Schedule plan(const std::vector<std::string>& inputs, const std::vector<std::string>& observed,
              std::vector<double> leads, std::optional<double> interval) {
  Schedule schedule{.leads = std::move(leads)};
  for (const std::string& path : inputs) {
    const std::size_t later_ones = inputs.size() - 1 - schedule.inputs.size();
    schedule.inputs.push_back({path, 0 - interval.value_or(0) * static_cast<double>(later_ones)});
  }
  for (const std::string& path : observed) schedule.observed.push_back({path});
  if (!interval) {
    take_times_from_names(schedule);
  } else if (!observed.empty()) {
    if (observed.size() != schedule.leads.size())
      throw harness::UsageError("with --interval, give --leads a lead for each --verify");
    for (std::size_t k = 0; k < observed.size(); ++k)
      schedule.observed[k].minute = schedule.leads[k];
  }
  if (schedule.leads.empty()) schedule.leads = {15, 30, 45, 60};
  std::ranges::sort(schedule.leads);
  schedule.leads.erase(std::unique(schedule.leads.begin(), schedule.leads.end()),
                       schedule.leads.end());
  return schedule;
}

}  // namespace treadle::nowcast
