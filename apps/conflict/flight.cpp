#include "conflict/flight.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace treadle::conflict {
namespace {

constexpr double longest_step = 120;  // seconds, so that a chord is close to a line of one heading
constexpr double radians = std::numbers::pi / 180;

constexpr double sea_level_sound = 661.4786;  // knots

/// The International Standard Atmosphere up to 20 km, relative to sea level.
struct Air {
  explicit Air(double feet)
      : temperature(1 - 0.0065 * std::min(feet * 0.3048, 11000.0) / 288.15),
        pressure(std::pow(temperature, 5.25588) *
                 std::exp(-std::max(feet * 0.3048 - 11000, 0.0) / 6341.62)) {}

  double temperature;
  double pressure;
};

bool is_mach(double airspeed) { return airspeed > 0.1 && airspeed < 2; }

/// The Mach number that has the same impact pressure in air of `ratio` times the pressure.
double mach_like(double mach, double ratio) {
  const double impact = std::pow(1 + 0.2 * mach * mach, 3.5) - 1;
  return std::sqrt(5 * (std::pow(1 + impact / ratio, 1 / 3.5) - 1));
}

/// In knots.
double true_airspeed(double airspeed, double feet) {
  const Air air(feet);
  const double mach =
      is_mach(airspeed) ? airspeed : mach_like(airspeed / sea_level_sound, air.pressure);
  return mach * sea_level_sound * std::sqrt(air.temperature);
}

/// The unit vectors to the east and to the north.
std::pair<Place, Place> compass_at(const Place& place) {
  const auto [longitude, latitude] = coordinates_of(place, true);
  std::pair compass{place_at(0, longitude + 90), place_at(latitude + 90, longitude)};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    compass.first[axis] /= earth_radius;
    compass.second[axis] /= earth_radius;
  }
  return compass;
}

double bearing_of(const Place& target, const Place& from) {
  const auto [east, north] = compass_at(from);
  const auto part = [&](const Place& way) {
    return way[0] * target[0] + way[1] * target[1] + way[2] * target[2];
  };
  return std::atan2(part(east), part(north)) / radians;
}

/// Along a great circle, which starts with the heading that the compass has at `reference`.
Place moved(const Place& from, const Place& reference, double heading, double miles) {
  const auto [east, north] = compass_at(reference);
  Place to{};
  for (std::size_t axis = 0; axis < 3; ++axis)
    to[axis] = from[axis] + miles * (std::sin(heading * radians) * east[axis] +
                                     std::cos(heading * radians) * north[axis]);
  const auto [longitude, latitude] = coordinates_of(to, true);
  return place_at(latitude, longitude);
}

}  // namespace

double calibrated(double airspeed, double feet) {
  if (!is_mach(airspeed)) return airspeed;
  return sea_level_sound * mach_like(airspeed, 1 / Air(feet).pressure);
}

void Flight::fly_until(double time, double now) {
  while (plan.fixes.back().time < time) {
    const Fix here = plan.fixes.back();
    const RoutePoint* target = follows_route && !route.empty() ? &route.front() : nullptr;
    const double miles = target ? distance_between(here.place, target->place, true) : HUGE_VAL;
    const auto pace_at = [&](double altitude) {
      return std::max(true_airspeed(airspeed, altitude) / 3600, 1e-12);
    };
    double climb = feet_a_minute / 60;
    if (target && follows_profile && target->altitude) {
      cleared_altitude = *target->altitude;
      climb = std::clamp(std::abs(cleared_altitude - here.altitude) * pace_at(here.altitude) /
                             std::max(miles, 1e-6),
                         1e-6, 100.0);
    }
    const double rise = cleared_altitude - here.altitude;
    const auto altitude_after = [&](double seconds) {
      return here.altitude + std::clamp(rise, -climb * seconds, climb * seconds);
    };
    double seconds = std::min(
        {time - here.time, longest_step, std::abs(rise) > 1 ? std::abs(rise) / climb : HUGE_VAL});
    const double pace =
        pace_at(altitude_after(std::min(seconds, miles / pace_at(here.altitude)) / 2));
    const bool arrives = miles <= pace * seconds;
    if (arrives) seconds = miles / pace;

    Fix next{seconds == time - here.time ? time : here.time + seconds, {}, altitude_after(seconds)};
    if (target) {
      next.place =
          between(here, {0, target->place}, arrives ? 1 : pace * seconds / miles, true).place;
      if (miles > 1e-3) heading = bearing_of(here.place, next.place) + 180;
    } else {
      const Place middle = moved(here.place, here.place, heading, pace * seconds / 2);
      next.place = moved(here.place, middle, heading, pace * seconds);
    }
    if (target && arrives) {
      if (follows_profile) airspeed = target->airspeed.value_or(airspeed);
      route.pop_front();
    }
    if (next.time <= now) plan.fixes.clear();
    plan.fixes.push_back(next);
  }
}

}  // namespace treadle::conflict
