// An aircraft that flies as it is told, in still air and the standard atmosphere. It turns and
// changes speed at once.
#pragma once

#include <deque>

#include "conflict/traffic.hpp"

namespace treadle::conflict {

struct RoutePoint {
  Place place{};
  std::optional<double> altitude;
  std::optional<double> airspeed;  ///< from here on
  bool is_destination = false;
};

/// A `Flight::airspeed` in knots, even if it is a Mach number.
double calibrated(double airspeed, double feet);

struct Flight {
  /// Adds fixes to `plan` up to `time`, and keeps only one of those before `now`.
  void fly_until(double time, double now);

  Plan plan;  ///< its last fix is where the aircraft is
  double heading = 0;
  double airspeed = 0;  ///< a Mach number between 0.1 and 2, and otherwise calibrated, in knots
  double cleared_altitude = 0;
  double feet_a_minute = 1500;
  std::deque<RoutePoint> route;
  bool follows_route = false;
  bool follows_profile = false;  ///< the route's altitudes and speeds
};

}  // namespace treadle::conflict
