#include "profile/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "profile/limits.hpp"
#include "profile/units.hpp"

namespace treadle::profile {
namespace {

/// Of the devices' time. A smaller gain is not worth a finding.
constexpr double least_share = 0.05;
constexpr std::uint64_t least_repeated_transfers = 8;
constexpr std::uint64_t least_repeated_launches = 100;
/// For a profile that has no ceilings.
constexpr double usual_launch_seconds = 4e-6;

double seconds_of(const Site& site) { return std::max(site.times.host, site.times.device); }

/// The line of a kernel at which `measure` is highest.
Place worst_line(const Site& site, const std::function<double(const Work&)>& measure) {
  const std::vector<LineWork>& lines = site.counts->lines;
  const auto worst =
      std::ranges::max_element(lines, {}, [&](const LineWork& line) { return measure(line.work); });
  return worst == lines.end() ? site.place : worst->place;
}

class Examiner {
 public:
  explicit Examiner(const Profile& profile)
      : profile_(profile),
        launch_seconds_(profile.ceilings ? 1 / profile.ceilings->launches : usual_launch_seconds) {}

  std::vector<Finding> findings() {
    for (int number = 0; number < std::ssize(profile_.sites); ++number) {
      const Site& site = profile_.sites[number];
      if (site.kind == Kind::region || site.kind == Kind::sequence) transfers(number);
      if (site.kind == Kind::region) imbalance(number, site);
      if (site.kind == Kind::kernel && !launches(number, site)) kernel(number, site);
    }
    const Totals whole = totals_of(profile_)[0];
    const double busy = whole.device_seconds > 0
                            ? whole.device_seconds
                            : profile_.sites[0].times.host - whole.compile_seconds;
    std::erase_if(findings_, [&](const Finding& finding) {
      return finding.gain <= least_share * busy / profile_.ranks;
    });
    std::ranges::stable_sort(findings_, std::greater(), &Finding::gain);
    return std::move(findings_);
  }

 private:
  /// The gain is for all the ranks, which run side by side.
  void add(const char* kind, int site, Place place, double gain, std::string text) {
    // A kernel or a copy of a C++ program has the place of its region.
    for (int at = site; place.file.empty() && at >= 0; at = profile_.sites[at].parent)
      place = profile_.sites[at].place;
    findings_.push_back({kind, site, std::move(place), std::move(text), gain / profile_.ranks});
  }

  /// A Treadle function that is called often has to move its arguments each time.
  bool is_argument(const Site& transfer) const {
    int at = transfer.parent;
    for (; at > 0; at = profile_.sites[at].parent) {
      if (profile_.sites[at].kind == Kind::sequence) return false;
    }
    return std::ranges::count(profile_.sites, Kind::compile, &Site::kind) > 0;
  }

  /// Those directly inside one site make one finding, as they are often two halves of a round trip.
  void transfers(int parent) {
    int worst = -1;
    double gain = 0;
    std::uint64_t calls = 0;
    std::uint64_t bytes = 0;
    const auto rank = [&](int number) {
      const Site& site = profile_.sites[number];
      return std::pair(site.kind == Kind::download, seconds_of(site));
    };
    for (int number = parent + 1; number < std::ssize(profile_.sites); ++number) {
      const Site& site = profile_.sites[number];
      if (site.parent != parent || (site.kind != Kind::upload && site.kind != Kind::download) ||
          site.calls < least_repeated_transfers * profile_.ranks || is_argument(site))
        continue;
      // The host's time in a download is mostly a wait for earlier kernels.
      const double seconds = site.kind == Kind::download ? site.times.device : seconds_of(site);
      gain += seconds * (1 - profile_.ranks / static_cast<double>(site.calls));
      calls += site.calls;
      bytes += site.bytes;
      if (worst < 0 || rank(number) > rank(worst)) worst = number;
    }
    if (worst < 0) return;
    add("transfer", worst, profile_.sites[worst].place, gain,
        fmt::format(
            "Data crosses between the host and the device inside a loop: {} transfers, {} in "
            "all. Do the host's part of the loop on the device, or move it out of the loop.",
            calls, amount_text(static_cast<double>(bytes), "B")));
  }

  bool launches(int number, const Site& site) {
    const auto calls = static_cast<double>(site.calls);
    const double starting = calls * launch_seconds_;
    if (site.calls < least_repeated_launches * profile_.ranks || site.times.device > 8 * starting)
      return false;
    const auto limit = limit_of(profile_, site);
    const double work = limit ? limit->seconds : site.times.device - starting / 2;
    const double gain = std::max(seconds_of(site), starting) - std::max(work, 0.0);
    if (work > starting) return false;
    add("launches", number, site.place, gain,
        fmt::format(
            "{} launches of {} each spend their time on starting, not on working. Give each "
            "more to do: make the loop around this one parallel, or move it inside.",
            site.calls, seconds_text(site.times.device / calls)));
    return true;
  }

  void kernel(int number, const Site& site) {
    const auto limit = limit_of(profile_, site);
    const double working = site.times.device - static_cast<double>(site.calls) * launch_seconds_;
    const double slack = working - (limit ? limit->seconds : 0);
    spills(number, site, slack);
    if (!limit) return;
    const Work& work = site.counts->work;
    // A fault is given a part of the slack by its modelled cost beside that of the useful work.
    const auto part_for = [&](double cost) { return slack * cost / (cost + 2 * limit->seconds); };
    if (work.strided_bytes > work.bytes_accessed / 10) {
      add("stride", number, worst_line(site, &Work::strided_bytes),
          part_for(15 * work.strided_bytes / limit->bandwidth),
          fmt::format(
              "{:.0f}% of the bytes are accessed with neighbouring iterations a cache line or "
              "more apart. Make the loop's last index the array's last, or store the array "
              "transposed.",
              100 * work.strided_bytes / work.bytes_accessed));
    }
    const double targets = site.counts->atomic_targets / static_cast<double>(site.calls);
    if (targets > 0 && targets <= 1024 && work.atomics >= 256 * site.counts->atomic_targets) {
      add("contention", number, worst_line(site, &Work::atomics),
          part_for(200 * work.atomics / profile_.ceilings->integer),
          fmt::format(
              "{} atomic updates meet on {:.0f} element{}. Accumulate into a variable with `+=`, "
              "take places with `prefix_add`, or spread the updates over more elements.",
              amount_text(work.atomics, ""), targets, targets < 1.5 ? "" : "s"));
    }
    if (const double active = work.lanes_active / std::max(work.lanes_issued, 1.0);
        work.lanes_issued > 0 && active < 0.6) {
      add("divergence", number,
          worst_line(site, [](const Work& line) { return line.lanes_issued - line.lanes_active; }),
          std::min(slack * (1 - active),
                   2 * part_for(limit->operations / limit->peak * (1 / active - 1))),
          fmt::format(
              "Only {:.0f}% of the lanes are active, because neighbouring iterations take "
              "different paths or the loop's last range is short. Put iterations that do the "
              "same work side by side.",
              100 * active));
    }
  }

  void spills(int number, const Site& site, double slack) {
    if (!site.resources || site.resources->spilled_bytes == 0) return;
    const double spilled = site.resources->spilled_bytes;
    add("spills", number, site.place, slack * spilled / (spilled + 4 * site.resources->registers),
        fmt::format("Each thread keeps {} off the chip, beside its {} registers. Keep fewer values "
                    "at once, index small arrays by constants, or use smaller groups.",
                    amount_text(spilled, "B"), site.resources->registers));
  }

  static double excess_of(const Site& site) {
    if (site.by_rank.empty()) return 0;
    return std::ranges::max(site.by_rank, {}, &Times::host).host -
           site.times.host / static_cast<double>(site.by_rank.size());
  }

  /// Reported at the innermost region that explains it.
  void imbalance(int number, const Site& site) {
    const double excess = excess_of(site);
    const double mean = site.times.host / profile_.ranks;
    const auto explains = [&](const Site& inner) {
      return inner.parent == number && inner.kind == Kind::region &&
             excess_of(inner) > 0.8 * excess;
    };
    if (excess <= mean / 10 || std::ranges::any_of(profile_.sites, explains)) return;
    const auto slowest = std::ranges::max_element(site.by_rank, {}, &Times::host);
    add("imbalance", number, site.place, excess * profile_.ranks,
        fmt::format(
            "Rank {} spends {} here, and the average rank {}. If that is work, share it more "
            "evenly; if it is waiting, look at what the other ranks do just before.",
            slowest - site.by_rank.begin(), seconds_text(slowest->host), seconds_text(mean)));
  }

  const Profile& profile_;
  double launch_seconds_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> find_faults(const Profile& profile) { return Examiner(profile).findings(); }

}  // namespace treadle::profile
