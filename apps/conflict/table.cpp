#include "formats/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "conflict/readers.hpp"
#include "formats/cells.hpp"
#include "formats/numbers.hpp"
#include "treadle/error.hpp"

namespace treadle::conflict {
namespace {

enum class Role { aircraft, time, x, y, latitude, longitude, altitude };

struct Heading {
  std::string_view letters;
  Role role;
  double unit = 1;
};

constexpr double kilometre = 1 / 1.852;
constexpr double metre_in_feet = 1 / 0.3048;

/// With only their letters, so `Altitude (m)` is `altitudem`. Of two for one role, the earlier
/// wins.
constexpr auto headings = std::to_array<Heading>({
    {"callsign", Role::aircraft},
    {"acid", Role::aircraft},
    {"flight", Role::aircraft},
    {"flightid", Role::aircraft},
    {"aircraft", Role::aircraft},
    {"id", Role::aircraft},
    {"time", Role::time},
    {"timestamp", Role::time},
    {"timeutc", Role::time},
    {"times", Role::time},
    {"timemin", Role::time, 60},
    {"x", Role::x},
    {"xnmi", Role::x},
    {"xnm", Role::x},
    {"xkm", Role::x, kilometre},
    {"y", Role::y},
    {"ynmi", Role::y},
    {"ynm", Role::y},
    {"ykm", Role::y, kilometre},
    {"latitude", Role::latitude},
    {"latitudedeg", Role::latitude},
    {"lat", Role::latitude},
    {"latdeg", Role::latitude},
    {"longitude", Role::longitude},
    {"longitudedeg", Role::longitude},
    {"lon", Role::longitude},
    {"londeg", Role::longitude},
    {"altitude", Role::altitude},
    {"altitudeft", Role::altitude},
    {"altitudem", Role::altitude, metre_in_feet},
    {"alt", Role::altitude},
    {"altft", Role::altitude},
    {"altm", Role::altitude, metre_in_feet},
    {"flightlevel", Role::altitude, 100},
    {"fl", Role::altitude, 100},
    {"level", Role::altitude, 100},
});

struct Column {
  std::size_t index = 0;
  double unit = 1;
  std::string_view name;
};

using Columns = std::map<Role, Column>;

Columns columns_in(const formats::Row& row) {
  std::vector<std::string> names;
  for (const std::string_view cell : row.cells) {
    names.push_back(formats::lower_case(cell));
    std::erase_if(names.back(), [](unsigned char each) { return std::isalnum(each) == 0; });
  }
  Columns columns;
  for (const Heading& heading : headings) {
    const std::size_t index = std::ranges::find(names, heading.letters) - names.begin();
    if (index < names.size())
      columns.emplace(heading.role, Column{index, heading.unit, row.cells[index]});
  }
  return columns;
}

/// What a header lacks, or nothing.
std::string_view lack_in(const Columns& columns) {
  const auto has = [&](Role role) { return columns.contains(role); };
  if (!has(Role::aircraft)) return "`callsign` or `id`";
  if (!has(Role::time)) return "`time` or `time_min`";
  if (!(has(Role::x) && has(Role::y)) && !(has(Role::latitude) && has(Role::longitude)))
    return "`latitude` and `longitude`, or `x` and `y`";
  return has(Role::altitude) ? "" : "`altitude`, `altitude_m` or `flight_level`";
}

struct Entry {
  Fix fix;
  std::size_t line = 0;
};

class TableReader {
 public:
  TableReader(std::string_view text, const std::string& origin)
      : origin_(origin), rows_(formats::split_table(text, origin).rows) {
    find_header();
    is_round_ = columns_.contains(Role::latitude) && columns_.contains(Role::longitude);
    for (const formats::Row& row : rows_) {
      for (const auto& [role, column] : columns_) {
        if (role != Role::aircraft && column.index < row.cells.size())
          notation_.observe(row.cells[column.index]);
      }
    }
  }

  Traffic read(const Outlook& outlook) {
    Traffic traffic{.is_round = is_round_, .now = HUGE_VAL};
    std::map<std::string_view, std::size_t> numbers;
    std::vector<std::vector<Entry>> entries;
    for (const formats::Row& row : rows_) {
      const std::string_view name =
          parsed(row, Role::aircraft, [](std::string_view cell, double) { return cell; });
      const auto [found, is_new] = numbers.emplace(name, entries.size());
      if (is_new) {
        traffic.plans.push_back({std::string(name)});
        entries.emplace_back();
      }
      entries[found->second].push_back({fix_in(row), row.line});
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
      order(entries[i], traffic.plans[i]);
      traffic.now = std::min(traffic.now, traffic.plans[i].fixes[0].time);
    }
    note_low_altitudes(traffic);
    if (outlook.now) {
      try {
        traffic.now = seconds_of(*outlook.now, columns_.at(Role::time).unit);
      } catch (const Error& cause) {
        throw Error(fmt::format("--now: {}", cause.what()));
      }
    }
    return traffic;
  }

 private:
  /// Flight levels that are taken for feet put all aircraft at one level.
  void note_low_altitudes(Traffic& traffic) const {
    double highest = 0;
    for (const Plan& plan : traffic.plans)
      highest = std::max(highest, std::ranges::max(plan.fixes, {}, &Fix::altitude).altitude);
    if (columns_.at(Role::altitude).unit != 1 || highest == 0 || highest > 660) return;
    traffic.notes.push_back(fmt::format(
        "{}: warning: no aircraft is above {:g} feet; if those are flight levels, name the column "
        "`flight_level`",
        origin_, highest));
  }

  /// Leaves only the rows of waypoints.
  void find_header() {
    std::size_t best = 0;
    for (std::size_t i = 0;
         i < std::min<std::size_t>(rows_.size(), 100) && !lack_in(columns_).empty(); ++i) {
      if (columns_in(rows_[i]).size() <= columns_.size() && !lack_in(columns_in(rows_[i])).empty())
        continue;
      columns_ = columns_in(rows_[i]);
      best = i;
    }
    if (!lack_in(columns_).empty())
      throw Error(fmt::format("{}: the header has no column {}", origin_, lack_in(columns_)));
    const formats::Row header = rows_[best];
    width_ = header.cells.size();
    for (const auto& [role, column] : columns_) {
      if (std::ranges::count(header.cells, column.name) > 1)
        formats::refuse_row(origin_, header.line,
                            "two columns are called " + formats::quote(column.name));
    }
    rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(best) + 1);
    std::erase_if(rows_, [&](const formats::Row& row) {
      return row.is_comment || row.cells == header.cells;
    });
    if (rows_.empty()) throw Error(origin_ + ": there is no waypoint under the header");
  }

  template <class Parse>
  std::invoke_result_t<Parse, std::string_view, double> parsed(const formats::Row& row, Role role,
                                                               Parse parse) const {
    const Column& column = columns_.at(role);
    try {
      if (column.index >= row.cells.size() || row.cells[column.index].empty())
        throw Error("the cell is empty");
      return parse(row.cells[column.index], column.unit);
    } catch (const Error& cause) {
      formats::refuse_row(origin_, row.line,
                          fmt::format("under {}: {}", formats::quote(column.name), cause.what()));
    }
  }

  double seconds_of(std::string_view text, double unit) {
    const Time time = time_of(notation_.plain(text));
    if (form_.value_or(time.form) != time.form)
      throw Error(formats::quote(text) + " is not written as the file's first time is");
    form_ = time.form;
    return time.seconds * (time.form == Time::Form::seconds ? unit : 1);
  }

  Fix fix_in(const formats::Row& row) {
    if (row.cells.size() > width_)
      formats::refuse_row(
          origin_, row.line,
          fmt::format("there are {} cells under {} headings", row.cells.size(), width_));
    const auto number = [&](Role role, double most) {
      return parsed(row, role, [&](std::string_view cell, double unit) {
        return unit * finite_number(notation_.plain(cell), -most, most);
      });
    };
    return {parsed(row, Role::time,
                   [&](std::string_view cell, double unit) { return seconds_of(cell, unit); }),
            is_round_ ? place_at(number(Role::latitude, 90), number(Role::longitude, 360))
                      : Place{number(Role::x, 2e4), number(Role::y, 2e4)},
            parsed(row, Role::altitude, [&](std::string_view cell, double unit) {
              return altitude_of(notation_.plain(cell), unit);
            })};
  }

  void order(std::vector<Entry>& entries, Plan& plan) const {
    std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return entry.fix.time; });
    const auto refuse = [&](const Entry& entry, const std::string& cause) {
      formats::refuse_row(origin_, entry.line,
                          fmt::format("{} {}", formats::quote(plan.name), cause));
    };
    plan.fixes = {entries[0].fix};
    for (std::size_t i = 1; i < entries.size(); ++i) {
      const auto& [last, last_line] = entries[i - 1];
      const Fix& fix = entries[i].fix;
      const double seconds = fix.time - last.time;
      const double miles = distance_between(last.place, fix.place, is_round_);
      if (seconds == 0 && miles == 0 && fix.altitude == last.altitude) continue;
      if (seconds == 0)
        refuse(entries[i], fmt::format("is elsewhere at the same time on line {}", last_line));
      if (miles / seconds * 3600 > fastest_knots) {
        refuse(entries[i],
               fmt::format(
                   "would fly {:.0f} kt from line {}; `time` is in seconds, and `x` and `y` in nmi",
                   miles / seconds * 3600, last_line));
      }
      if (form_ == Time::Form::clock && seconds > 12 * 3600)
        refuse(entries[i], fmt::format("is over 12 hours from line {}; across midnight, give dates",
                                       last_line));
      plan.fixes.push_back(fix);
    }
    if (plan.fixes.size() < 2) refuse(entries[0], "has one waypoint, and a plan needs two");
  }

  const std::string& origin_;
  std::vector<formats::Row> rows_;
  Columns columns_;
  std::size_t width_ = 0;
  bool is_round_ = false;
  formats::Notation notation_;
  std::optional<Time::Form> form_;
};

}  // namespace

Traffic read_table(std::string_view text, const std::string& origin, const Outlook& outlook) {
  return TableReader(text, origin).read(outlook);
}

}  // namespace treadle::conflict
