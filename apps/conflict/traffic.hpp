// Flight plans, whatever file they came from.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace treadle::conflict {

using Place = std::array<double, 3>;

inline constexpr double earth_radius = 6371 / 1.852;  // nmi
inline constexpr double fastest_knots = 3000;
inline constexpr std::size_t most_aircraft = 100'000;

/// Times are in seconds, places in nmi as conflict.tdl has them, and altitudes in feet.
struct Fix {
  double time = 0;
  Place place{};
  double altitude = 0;
};

struct Plan {
  std::string name;
  std::vector<Fix> fixes;  ///< in the order of time
};

struct Traffic {
  std::vector<Plan> plans;
  bool is_round = false;  ///< whether places came from latitudes and longitudes
  double now = 0;
  std::vector<std::string> notes;
};

/// The time to look at. It starts at `now`, or else with the first aircraft.
struct Outlook {
  std::optional<std::string> now;
  double seconds = 0;
};

Place place_at(double latitude, double longitude);
/// Longitude and latitude on a round earth, and otherwise x and y.
std::array<double, 2> coordinates_of(const Place& place, bool is_round);
/// Along the ground.
double distance_between(const Place& from, const Place& to, bool is_round);
/// A `share` of the way, on the great circle if the earth is round.
Fix between(const Fix& from, const Fix& to, double share, bool is_round);
/// The plan must not be empty. Beyond its ends, this is the nearer one.
Fix fix_at(const Plan& plan, double time, bool is_round);

/// These three throw an Error that gives the cause, and leave the place to the caller.
double finite_number(std::string_view text, double least, double most);
/// From `35000` in units of `feet`, or from `FL350`.
double altitude_of(std::string_view text, double feet = 1);

struct Time {
  enum class Form { seconds, clock, date };
  double seconds = 0;
  Form form = Form::seconds;
};
/// From `90.5`, `14:05`, `14:05:30.5` or `2024-03-01T14:05:30Z`.
Time time_of(std::string_view text);

}  // namespace treadle::conflict
