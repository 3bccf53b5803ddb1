#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "conflict/flight.hpp"
#include "conflict/readers.hpp"
#include "formats/numbers.hpp"
#include "formats/table.hpp"
#include "harness/words.hpp"
#include "treadle/error.hpp"

namespace treadle::conflict {
namespace {

constexpr double latest_time = 7 * 86400;

/// Those for the display, the clock, logs, and BlueSky's own detection and resolution.
constexpr std::string_view idle_commands =
    " + - ++ -- AREA ASAS BOX CDMETHOD CIRCLE COL COLOR COLOUR CRELOG DT DTLOOK DTMULT DTNOLOOK "
    "ECHO EXP FF FIXDT HOLD LABEL LINE LISTRTE LOG ND NOISE NORESO OP ORIG PAN PAUSE POLY POLYALT "
    "POLYLINE POS PRIORULES QUIT RESO RESOOFF RFACH RFACV RMETHH RMETHV RSZONEDH RSZONER SCEN SEED "
    "SETMASS SSD STOP SWRAD SYMBOL TAXI TRAIL TRAILS ZONEDH ZONER ZOOM ";

/// What this reader does not understand, as opposed to what is wrong.
class Unknown : public Error {
 public:
  using Error::Error;
};

struct Order {
  double time = 0;
  std::size_t line = 0;
  std::vector<std::string> words;  ///< in capitals; one between two commas is empty
};

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  bool is_in_word = false;
  bool follows_comma = false;
  for (const unsigned char each : text) {
    const bool is_letter = each != ',' && std::isspace(each) == 0;
    if ((is_letter && !is_in_word) || (each == ',' && follows_comma)) words.emplace_back();
    if (is_letter) words.back() += static_cast<char>(std::toupper(each));
    follows_comma = each == ',' || (follows_comma && !is_letter);
    is_in_word = is_letter;
  }
  return words;
}

/// From `HH:MM:SS`, `MM:SS` or `SS`.
double stamp_of(std::string_view text) {
  double seconds = 0;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(':', start), text.size());
    seconds = 60 * seconds + finite_number(text.substr(start, end - start), 0, latest_time);
    start = end + 1;
  }
  if (seconds > latest_time) throw Error(formats::quote(text) + " is over a week after the start");
  return seconds;
}

std::vector<Order> orders_in(std::string_view text, const std::string& origin) {
  std::vector<Order> orders;
  harness::WordLines lines(text, origin);
  while (const auto next = lines.next_text()) {
    const std::string_view line = next->substr(0, next->find('#'));
    if (words_of(line).empty()) continue;
    try {
      const std::size_t mark = line.find('>');
      const std::vector<std::string> stamp = words_of(line.substr(0, mark));
      if (mark == line.npos || stamp.size() != 1)
        throw Error("expected `HH:MM:SS>COMMAND`, or `#` before a comment");
      for (std::size_t start = mark + 1; start < line.size();) {
        const std::size_t end = std::min(line.find(';', start), line.size());
        orders.push_back(
            {stamp_of(stamp[0]), lines.line(), words_of(line.substr(start, end - start))});
        if (orders.back().words.empty()) orders.pop_back();
        start = end + 1;
      }
    } catch (const Error& cause) {
      lines.fail(cause.what());
    }
  }
  std::ranges::stable_sort(orders, {}, &Order::time);
  return orders;
}

/// From `-4.5`, `W4.5` or `W004'30'00"`. `signs` are the letters for plus and minus.
double angle_of(std::string_view text, std::string_view signs, double most) {
  const bool is_negative = text.starts_with('-') || text.starts_with(signs[1]);
  if (text.starts_with('-') || text.find_first_of(signs) == 0) text.remove_prefix(1);
  double angle = 0;
  double unit = 1;
  do {
    const std::size_t end = std::min(text.find_first_of("'\""), text.size());
    angle += unit * finite_number(text.substr(0, end), 0, unit == 1 ? most : 60);
    unit /= 60;
    text.remove_prefix(std::min(end + 1, text.size()));
  } while (!text.empty());
  return is_negative ? -angle : angle;
}

/// From `250`, `0.78`, `M.78` or `M78`.
double airspeed_of(const std::string& text) {
  if (!text.starts_with('M')) return finite_number(text, 0, 1500);
  return finite_number((text.find('.') == text.npos ? "0." : "") + text.substr(1), 0.11, 1.99);
}

double heading_of(const std::string& text) {
  if (text.find('M') != text.npos)
    throw Unknown("a magnetic heading needs a table of declinations");
  return finite_number(text.ends_with('T') ? text.substr(0, text.size() - 1) : text, -720, 720);
}

class Airspace {
 public:
  explicit Airspace(double now) : now_(now) {}

  void obey(const Order& order) {
    words_.assign(order.words.begin(), order.words.end());
    if (words_.size() > 1 && flights_.contains(words_[0])) std::swap(words_[0], words_[1]);
    const std::string command = take("command");
    if (idle_commands.find(' ' + command + ' ') != std::string_view::npos ||
        flights_.contains(command))
      return;
    if (command == "CRE") return create(order.time);
    if (command == "DEFWPT") {
      const std::string name = take("name");
      named_places_[name] = take_place();
    } else if (command == "DEL") {
      // It also deletes shapes.
      const auto found = flights_.find(take("aircraft"));
      if (found == flights_.end()) return;
      land(found->second, order.time);
      flights_.erase(found);
    } else {
      steer(command, order.time);
    }
  }

  std::vector<Plan> finish(double time) {
    for (auto& [name, flight] : flights_) land(flight, time);
    return std::move(plans_);
  }

 private:
  std::string take(std::string_view what) {
    if (std::optional<std::string> word = take_any()) return *word;
    throw Error(fmt::format("the {} is missing", what));
  }

  std::optional<std::string> take_any() {
    if (words_.empty()) return {};
    const std::string word = words_.front();
    words_.pop_front();
    return word.empty() || word == "*" ? std::nullopt : std::optional(word);
  }

  Place take_place() {
    const std::string first = take("position");
    if (named_places_.contains(first)) return named_places_[first];
    if (first.find_first_not_of("0123456789.+-E'\"", first.find_first_of("NS") == 0 ? 1 : 0) !=
        first.npos)
      throw Unknown(formats::quote(first) +
                    " is no latitude and no DEFWPT, and there is no navigation database");
    const double latitude = angle_of(first, "NS", 90);
    return place_at(latitude, angle_of(take("longitude"), "EW", 360));
  }

  void create(double time) {
    Flight flight{.plan = {take("aircraft")}};
    if (flights_.contains(flight.plan.name))
      throw Error(formats::quote(flight.plan.name) + " is flying already");
    take("type");
    const Place place = take_place();
    flight.heading = heading_of(take("heading"));
    flight.cleared_altitude = altitude_of(take("altitude"));
    // BlueSky holds a Mach number only if SPD or a waypoint gives it.
    flight.airspeed = calibrated(airspeed_of(take("speed")), flight.cleared_altitude);
    flight.plan.fixes = {{time, place, flight.cleared_altitude}};
    flights_[flight.plan.name] = flight;
  }

  void land(Flight& flight, double time) {
    flight.fly_until(time, now_);
    plans_.push_back(std::move(flight.plan));
  }

  void steer(const std::string& command, double time) {
    constexpr std::array<std::string_view, 9> known{"ADDWPT", "DEST", "HDG",  "ALT", "VS",
                                                    "SPD",    "LNAV", "VNAV", "MOVE"};
    if (std::ranges::count(known, command) == 0)
      throw Unknown(formats::quote(command) + " is not understood, and may change a flight");
    const std::string name = take("aircraft");
    if (!flights_.contains(name)) throw Unknown("there is no aircraft " + formats::quote(name));
    Flight& flight = flights_[name];
    flight.fly_until(time, now_);
    if (command == "ADDWPT" || command == "DEST") {
      add_waypoint(flight, command == "DEST");
    } else if (command == "HDG") {
      flight.heading = heading_of(take("heading"));
      flight.follows_route = flight.follows_profile = false;
    } else if (command == "ALT") {
      flight.cleared_altitude = altitude_of(take("altitude"));
      flight.follows_profile = false;
      if (const auto rate = take_any()) set_rate(flight, *rate);
    } else if (command == "VS") {
      set_rate(flight, take("rate"));
    } else if (command == "SPD") {
      flight.airspeed = airspeed_of(take("speed"));
    } else if (command == "MOVE") {
      move(flight, time);
    } else if (const auto state = take_any()) {
      (command == "LNAV" ? flight.follows_route : flight.follows_profile) =
          *state != "OFF" && *state != "0" && *state != "FALSE";
    }
  }

  static void set_rate(Flight& flight, const std::string& text) {
    if (const double rate = std::abs(finite_number(text, -5e4, 5e4)); rate > 0)
      flight.feet_a_minute = rate;
  }

  void add_waypoint(Flight& flight, bool is_destination) {
    RoutePoint point{.place = take_place(), .is_destination = is_destination};
    if (const auto altitude = take_any()) point.altitude = altitude_of(*altitude);
    if (const auto airspeed = take_any()) point.airspeed = airspeed_of(*airspeed);
    if (take_any()) throw Unknown("a waypoint can only be added at the route's end");
    std::deque<RoutePoint>& route = flight.route;
    const bool has_destination = !route.empty() && route.back().is_destination;
    if (route.size() == (has_destination ? 1 : 0)) flight.follows_route = true;
    route.insert(route.end() - (has_destination ? 1 : 0), point);
    if (is_destination && has_destination) route.pop_back();
  }

  void move(Flight& flight, double time) {
    Fix fix{time, take_place(), flight.plan.fixes.back().altitude};
    if (const auto altitude = take_any())
      fix.altitude = flight.cleared_altitude = altitude_of(*altitude);
    if (const auto heading = take_any()) flight.heading = heading_of(*heading);
    if (const auto airspeed = take_any())
      flight.airspeed = calibrated(airspeed_of(*airspeed), fix.altitude);
    flight.plan.fixes.push_back(fix);
  }

  double now_;
  std::deque<std::string> words_;
  std::map<std::string, Flight> flights_;
  std::map<std::string, Place> named_places_;
  std::vector<Plan> plans_;
};

}  // namespace

Traffic read_bluesky(std::string_view text, const std::string& origin, const Outlook& outlook,
                     bool skips_unknown) {
  const std::vector<Order> orders = orders_in(text, origin);
  const auto first =
      std::ranges::find(orders, "CRE", [](const Order& order) { return order.words[0]; });
  if (first == orders.end()) throw Error(origin + ": no CRE command makes an aircraft");
  Traffic traffic{.is_round = true, .now = first->time};
  try {
    if (outlook.now) traffic.now = stamp_of(*outlook.now);
  } catch (const Error& cause) {
    throw Error(fmt::format("--now: {}", cause.what()));
  }
  Airspace airspace(traffic.now);
  std::size_t skipped = 0;
  for (const Order& order : orders) {
    if (order.time > traffic.now + outlook.seconds) break;
    try {
      airspace.obey(order);
    } catch (const Unknown& cause) {
      if (!skips_unknown)
        formats::refuse_row(origin, order.line,
                            fmt::format("{}; --skip-unknown passes over it", cause.what()));
      if (++skipped <= 5)
        traffic.notes.push_back(
            fmt::format("{}:{}: skipped: {}", origin, order.line, cause.what()));
    } catch (const Error& cause) {
      formats::refuse_row(origin, order.line, cause.what());
    }
  }
  if (skipped > 5)
    traffic.notes.push_back(fmt::format("{}: {} more commands were skipped", origin, skipped - 5));
  traffic.plans = airspace.finish(traffic.now + outlook.seconds);
  return traffic;
}

}  // namespace treadle::conflict
