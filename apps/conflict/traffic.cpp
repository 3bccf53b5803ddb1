#include "conflict/traffic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <numbers>

#include "formats/numbers.hpp"
#include "treadle/error.hpp"

namespace treadle::conflict {
namespace {

constexpr double degree = std::numbers::pi / 180;

/// Takes the parts of a time from the front of its text.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : whole_(text), rest_(text) {}

  bool takes(std::string_view marks) {
    const bool is_next = rest_.find_first_of(marks) == 0;
    rest_.remove_prefix(is_next ? 1 : 0);
    return is_next;
  }

  double number(double end, std::string_view characters = "0123456789") {
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of(characters));
    rest_.remove_prefix(digits.size());
    require(formats::is_number(digits) && finite_number(digits, 0, HUGE_VAL) < end);
    return finite_number(digits, 0, end);
  }

  double clock(double hours) {
    double seconds = 3600 * number(hours);
    require(takes(":"));
    seconds += 60 * number(60);
    return seconds + (takes(":") ? number(61, "0123456789.") : 0);
  }

  double date() {
    const std::chrono::year year(static_cast<int>(number(10000)));
    require(takes("-"));
    const std::chrono::month month(static_cast<unsigned>(number(13)));
    require(takes("-"));
    const std::chrono::year_month_day day(year, month,
                                          std::chrono::day(static_cast<unsigned>(number(32))));
    require(day.ok() && takes("T "));
    const double local =
        86400.0 * std::chrono::sys_days(day).time_since_epoch().count() + clock(24);
    takes("Z");
    return local + (takes("+") ? -clock(24) : takes("-") ? clock(24) : 0);
  }

  void finish() const { require(rest_.empty()); }

 private:
  void require(bool holds) const {
    if (holds) return;
    throw Error(formats::quote(whole_) +
                " is not a time such as 90.5, 14:05:30 or 2024-03-01T14:05:30Z");
  }

  std::string_view whole_;
  std::string_view rest_;
};

}  // namespace

Place place_at(double latitude, double longitude) {
  const double level = earth_radius * std::cos(latitude * degree);
  return {level * std::cos(longitude * degree), level * std::sin(longitude * degree),
          earth_radius * std::sin(latitude * degree)};
}

std::array<double, 2> coordinates_of(const Place& place, bool is_round) {
  const auto [x, y, z] = place;
  if (!is_round) return {x, y};
  return {std::atan2(y, x) / degree, std::atan2(z, std::hypot(x, y)) / degree};
}

double distance_between(const Place& from, const Place& to, bool is_round) {
  const double chord = std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
  return is_round ? 2 * earth_radius * std::asin(std::min(chord / (2 * earth_radius), 1.0)) : chord;
}

Fix between(const Fix& from, const Fix& to, double share, bool is_round) {
  const double angle = is_round ? distance_between(from.place, to.place, true) / earth_radius : 0;
  const auto weight = [&](double part) {
    return angle > 1e-6 ? std::sin(part * angle) / std::sin(angle) : part;
  };
  Fix fix{std::lerp(from.time, to.time, share), {}, std::lerp(from.altitude, to.altitude, share)};
  for (std::size_t axis = 0; axis < 3; ++axis)
    fix.place[axis] = weight(1 - share) * from.place[axis] + weight(share) * to.place[axis];
  return fix;
}

Fix fix_at(const Plan& plan, double time, bool is_round) {
  const auto next = std::ranges::upper_bound(plan.fixes, time, {}, &Fix::time);
  if (next == plan.fixes.begin()) return plan.fixes.front();
  if (next == plan.fixes.end()) return plan.fixes.back();
  const Fix& last = *(next - 1);
  return between(last, *next, (time - last.time) / (next->time - last.time), is_round);
}

double finite_number(std::string_view text, double least, double most) {
  const auto value = std::bit_cast<double>(formats::parse_number(text, Scalar::f64));
  if (value >= least && value <= most) return value;
  throw Error(fmt::format("{} is not from {:g} to {:g}", formats::quote(text), least, most));
}

double altitude_of(std::string_view text, double feet) {
  if (formats::lower_case(text).starts_with("fl")) {
    text.remove_prefix(std::min(text.find_first_not_of(' ', 2), text.size()));
    feet = 100;
  }
  return feet * finite_number(text, -1e4 / feet, 2e5 / feet);
}

Time time_of(std::string_view text) {
  if (formats::is_number(text)) return {finite_number(text, -1e12, 1e12)};
  TimeScanner scanner(text);
  const Time time = text.find('-') == 4 ? Time{scanner.date(), Time::Form::date}
                                        : Time{scanner.clock(1000), Time::Form::clock};
  scanner.finish();
  return time;
}

}  // namespace treadle::conflict
