#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "profile/units.hpp"
#include "reports/grid.hpp"
#include "reports/pairing.hpp"
#include "reports/reports.hpp"
#include "reports/text.hpp"

namespace treadle::reports {
namespace {

using profile::Site;

constexpr std::size_t most_pairs = 40;

/// One of them if they are the same, or the other is missing.
std::string both(const std::string& before, const std::string& after) {
  if (before.empty() || before == after) return after;
  return after.empty() ? before : before + " → " + after;
}

std::string heading(std::string_view lead, const profile::Profile& profile) {
  std::string text = profile.command;
  if (!profile.device.empty()) text += " on " + profile.device;
  if (profile.ranks > 1) text += fmt::format(", summed over {} ranks", profile.ranks);
  return paragraph(lead, printable(text));
}

class Difference {
 public:
  Difference(const profile::Profile& before, const profile::Profile& after)
      : before_(before), after_(after), pairs_(pair_sites(before_, after_)) {}

  std::string text() const {
    Grid times({"Site", "Line", "Calls", "Before", "After", "Change", "By"});
    Grid amounts({"Also changed", "Line", "What", "Before", "After"});
    const std::vector<bool> is_shown = choose_pairs();
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      if (!is_shown[i]) continue;
      times.add(time_row(pairs_[i]));
      if (pairs_[i].before >= 0 && pairs_[i].after >= 0) add_amounts(pairs_[i], amounts);
    }
    const auto hidden = std::ranges::count(is_shown, false);
    return heading("Before  ", before_.profile) + heading("After   ", after_.profile) +
           times.text() + (hidden ? fmt::format("({} more changed less)\n", hidden) : "") +
           amounts.text() + findings();
  }

 private:
  static double seconds(const Run& run, int site) { return site < 0 ? 0 : run.tree.seconds[site]; }
  double change(const Pair& pair) const {
    return seconds(after_, pair.after) - seconds(before_, pair.before);
  }

  /// Those that changed most, and all around them.
  std::vector<bool> choose_pairs() const {
    std::vector<int> order(pairs_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int pair) { return -std::abs(change(pairs_[pair])); });
    order.resize(std::min(order.size(), most_pairs));
    std::vector<bool> is_shown(pairs_.size());
    for (int pair : order) {
      for (; pair >= 0; pair = pairs_[pair].parent) is_shown[pair] = true;
    }
    return is_shown;
  }

  template <class Describe>
  std::string describe(const Pair& pair, Describe describe) const {
    return both(pair.before < 0 ? "" : describe(before_.profile.sites[pair.before]),
                pair.after < 0 ? "" : describe(after_.profile.sites[pair.after]));
  }

  /// Where the site is now, or last was.
  std::string place(const Pair& pair) const {
    return place_text(pair.after < 0 ? before_.profile.sites[pair.before].place
                                     : after_.profile.sites[pair.after].place);
  }

  Grid::Row time_row(const Pair& pair) const {
    const double before = seconds(before_, pair.before);
    const double delta = change(pair);
    std::string ratio = pair.before < 0 ? "new" : pair.after < 0 ? "gone" : "";
    if (ratio.empty() && before > 0) ratio = fmt::format("{:+.1f}%", 100 * delta / before);
    return {indentation(pair.depth) + describe(pair, short_label_of),
            place(pair),
            describe(pair, [](const Site& site) { return std::to_string(site.calls); }),
            time_cell(before),
            time_cell(seconds(after_, pair.after)),
            (delta > 0 ? "+" : "") + time_cell(delta),
            ratio};
  }

  void add_amounts(const Pair& pair, Grid& grid) const {
    const Site& before = before_.profile.sites[pair.before];
    const Site& after = after_.profile.sites[pair.after];
    const auto compare = [&](const char* what, const std::string& was, const std::string& is) {
      if (was != is) grid.add({short_label_of(after), place(pair), what, was, is});
    };
    const auto bytes = [](double amount) { return profile::amount_text(amount, "B"); };
    const auto figure = [&](const char* what, auto text_of) {
      compare(what, text_of(before), text_of(after));
    };
    if (after.kind == profile::Kind::region) {
      compare("transferred", bytes(before_.tree.totals[pair.before].transferred_bytes),
              bytes(after_.tree.totals[pair.after].transferred_bytes));
    }
    if (before.peak_bytes > 0 && after.peak_bytes > 0)
      figure("peak memory", [&](const Site& site) { return bytes(site.peak_bytes); });
    if (before.resources && after.resources) {
      figure("registers", [](const Site& site) { return count_cell(site.resources->registers); });
      figure("occupancy",
             [](const Site& site) { return share_cell(site.resources->occupancy, 1); });
      figure("spills", [&](const Site& site) { return bytes(site.resources->spilled_bytes); });
    }
    if (!before.counts || !after.counts) return;
    figure("work", [](const Site& site) {
      const profile::Work& work = site.counts->work;
      return profile::amount_text(work.f32 + work.f64 + work.integer, "op");
    });
    figure("bytes moved", [&](const Site& site) { return bytes(site.counts->bytes_moved); });
    figure("lanes active", [](const Site& site) {
      return share_cell(site.counts->work.lanes_active, site.counts->work.lanes_issued);
    });
  }

  std::string findings() const {
    std::vector<int> earlier(after_.profile.sites.size());
    for (const Pair& pair : pairs_) {
      if (pair.after >= 0) earlier[pair.after] = pair.before;
    }
    std::set<std::pair<int, std::string>> had;
    std::set<std::pair<int, std::string>> has;
    for (const auto& finding : before_.profile.findings) had.emplace(finding.site, finding.kind);
    std::string text;
    const auto add = [&](const char* lead, const Run& run, const profile::Finding& finding) {
      text += paragraph(lead, title_of(run.profile, finding));
    };
    for (const profile::Finding& finding : after_.profile.findings) {
      const auto key = has.emplace(earlier[finding.site], finding.kind).first;
      add(had.contains(*key) ? "Still  " : "New    ", after_, finding);
    }
    for (const profile::Finding& finding : before_.profile.findings) {
      if (!has.contains({finding.site, finding.kind})) add("Gone   ", before_, finding);
    }
    return text.empty() ? text : "\nFindings\n" + text;
  }

  Run before_;
  Run after_;
  std::vector<Pair> pairs_;
};

}  // namespace

std::string difference(const profile::Profile& before, const profile::Profile& after) {
  return Difference(before, after).text();
}

}  // namespace treadle::reports
