#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "profile/limits.hpp"
#include "profile/units.hpp"
#include "reports/grid.hpp"
#include "reports/reports.hpp"
#include "reports/text.hpp"
#include "reports/tree.hpp"

namespace treadle::reports {
namespace {

using profile::Kind;
using profile::Site;

constexpr std::size_t most_sites = 40;

/// The longest sites and those with findings, and all the sites around them.
std::vector<bool> choose_sites(const profile::Profile& profile, const Tree& tree) {
  std::vector<int> longest = tree.order;
  std::ranges::stable_sort(longest, std::greater(), [&](int site) { return tree.seconds[site]; });
  longest.resize(std::min(longest.size(), most_sites));
  std::vector<bool> shown(profile.sites.size());
  for (const int site : longest) shown[site] = true;
  for (const profile::Finding& finding : profile.findings) shown[finding.site] = true;
  for (std::size_t site = shown.size() - 1; site > 0; --site) {
    if (shown[site]) shown[profile.sites[site].parent] = true;
  }
  return shown;
}

class Table {
 public:
  explicit Table(const profile::Profile& profile)
      : profile_(profile), tree_(profile), is_shown_(choose_sites(profile, tree_)) {
    for (const int site : tree_.order) {
      if (is_shown_[site]) shown_.push_back(site);
    }
  }

  std::string text() const {
    std::string text = heading() + times() + regions() + work() + resources() + imbalance() +
                       ceilings() + findings() + notes();
    return text.starts_with('\n') ? text.substr(1) : text;
  }

 private:
  std::string heading() const {
    std::string text;
    if (!profile_.command.empty()) text += paragraph("Command  ", printable(profile_.command));
    if (!profile_.device.empty()) text += paragraph("Device   ", printable(profile_.device));
    if (profile_.ranks > 1)
      text += fmt::format("Ranks    {}, whose calls and times are summed\n", profile_.ranks);
    return text;
  }

  std::string times() const {
    Grid grid({"Site", "Line", "Calls", "Host", "Device", "Share", "Bytes"});
    std::vector<int> open;
    const auto close_down_to = [&](int depth) {
      for (; std::ssize(open) > depth; open.pop_back()) grid.add(folded_row(open.back()));
    };
    for (const int index : shown_) {
      close_down_to(tree_.depths[index]);
      open.push_back(index);
      grid.add(time_row(index));
    }
    close_down_to(0);
    return grid.text();
  }

  Grid::Row time_row(int index) const {
    const Site& site = profile_.sites[index];
    return {indent(index) + short_label_of(site),
            place_text(site.place),
            std::to_string(site.calls),
            time_cell(site.times.host),
            time_cell(tree_.totals[index].device_seconds),
            share_cell(working(index), working(0)),
            amount_cell(site.bytes, "B")};
  }

  /// The children of `parent` that have no row of their own.
  Grid::Row folded_row(int parent) const {
    std::vector<int> folded = tree_.children[parent];
    std::erase_if(folded, [&](int site) { return is_shown_[site]; });
    if (folded.empty()) return {};
    Site sum;
    double compiling = 0;
    for (const int site : folded) {
      compiling += tree_.totals[site].compile_seconds;
      sum.calls += profile_.sites[site].calls;
      sum.bytes += profile_.sites[site].bytes;
      sum.times.host += profile_.sites[site].times.host;
      sum.times.device += tree_.totals[site].device_seconds;
    }
    return {fmt::format("{}({} more)", indent(folded[0]), folded.size()),
            "",
            std::to_string(sum.calls),
            time_cell(sum.times.host),
            time_cell(sum.times.device),
            share_cell(std::max(sum.times.host - compiling, sum.times.device), working(0)),
            amount_cell(sum.bytes, "B")};
  }

  std::string regions() const {
    Grid grid({"Region", "Line", "Compiling", "Transfers", "Bytes", "Taking", "Peak memory"});
    for (const int index : shown_) {
      const Site& site = profile_.sites[index];
      const profile::Totals& totals = tree_.totals[index];
      if (site.kind != Kind::region) continue;
      grid.add({region_indent(index) + short_label_of(site), place_text(site.place),
                time_cell(totals.compile_seconds), count_cell(totals.transfers),
                amount_cell(totals.transferred_bytes, "B"), time_cell(totals.transfer_seconds),
                amount_cell(site.peak_bytes, "B")});
    }
    return grid.text();
  }

  std::string work() const {
    Grid grid({"Kernel", "Line", "Work", "Rate", "Bytes", "Rate", "Lanes", "Of its limit"});
    bool is_any_scaled = false;
    for (const int index : shown_) {
      const Site& site = profile_.sites[index];
      if (!site.counts) continue;
      const profile::Work& work = site.counts->work;
      const double operations = work.f32 + work.f64 + work.integer;
      const double bytes = site.counts->bytes_moved;
      const double seconds = site.times.device;
      const auto rate = [&](double amount, const char* unit) {
        return seconds > 0 ? amount_cell(amount / seconds, unit) : "";
      };
      const auto limit = profile::limit_of(profile_, site);
      std::string reached = limit ? share_cell(limit->seconds, seconds) : "";
      if (!reached.empty())
        reached += ' ' + (limit->is_memory_bound ? "memory" : limit->arithmetic);
      is_any_scaled |= site.counts->is_scaled;
      grid.add({short_label_of(site), place_text(site.place),
                (site.counts->is_scaled ? "~" : "") + profile::amount_text(operations, "op"),
                rate(operations, "op/s"), amount_cell(bytes, "B"), rate(bytes, "B/s"),
                share_cell(work.lanes_active, work.lanes_issued), reached});
    }
    return grid.text() + (is_any_scaled ? "~ The counts are scaled up from a sample.\n" : "");
  }

  std::string resources() const {
    Grid grid({"Kernel", "Line", "Registers", "Occupancy", "Spills", "Group", "On chip"});
    for (const int index : shown_) {
      const Site& site = profile_.sites[index];
      if (!site.resources) continue;
      const profile::Resources& taken = *site.resources;
      grid.add({short_label_of(site), place_text(site.place), count_cell(taken.registers),
                share_cell(taken.occupancy, 1), amount_cell(taken.spilled_bytes, "B"),
                count_cell(taken.group_size), amount_cell(taken.on_chip_bytes, "B")});
    }
    return grid.text();
  }

  std::string imbalance() const {
    Grid grid({"Over the ranks", "Line", "Least", "Rank", "Mean", "Most", "Rank", "Most/mean"});
    for (const int index : shown_) {
      const Site& site = profile_.sites[index];
      const auto time =
          site.times.device > site.times.host ? &profile::Times::device : &profile::Times::host;
      const double mean = site.times.*time / profile_.ranks;
      if (site.by_rank.size() < 2 || mean <= 0) continue;
      const auto least = std::ranges::min_element(site.by_rank, {}, time);
      const auto most = std::ranges::max_element(site.by_rank, {}, time);
      grid.add({indent(index) + short_label_of(site), place_text(site.place),
                profile::seconds_text((*least).*time), std::to_string(least - site.by_rank.begin()),
                time_cell(mean), time_cell((*most).*time),
                std::to_string(most - site.by_rank.begin()),
                fmt::format("{:.2f}", (*most).*time / mean)});
    }
    return grid.text();
  }

  std::string ceilings() const {
    if (!profile_.ceilings) return "";
    const profile::Ceilings& ceilings = *profile_.ceilings;
    std::string rates;
    const auto add = [&](double rate, const char* kind) {
      if (rate > 0) rates += fmt::format("{} {}, ", profile::amount_text(rate, "op/s"), kind);
    };
    add(ceilings.f32, "f32");
    add(ceilings.f64, "f64");
    add(ceilings.integer, "integer");
    if (ceilings.launches > 0) rates += time_cell(1 / ceilings.launches) + " a launch, ";
    std::string text = '\n' + paragraph("Ceilings  ", rates.substr(0, rates.rfind(", ")));

    // Of footprints with one rate, the largest stands for all.
    std::vector<std::string> levels;
    std::string latest;
    for (const profile::Ceilings::Bandwidth& level : ceilings.bandwidths) {
      const std::string rate = profile::amount_text(level.rate, "B/s");
      if (std::exchange(latest, rate) != rate) levels.emplace_back();
      levels.back() = rate + " over " + profile::amount_text(level.footprint, "B");
    }
    for (std::size_t i = 0; i < levels.size(); ++i) {
      const bool ends_line = i % 3 == 2 || i + 1 == levels.size();
      text += (i % 3 == 0 ? "          " : "") + levels[i] + (ends_line ? "\n" : ", ");
    }
    return text;
  }

  std::string findings() const {
    const SourceLines sources(profile_);
    std::string text;
    int number = 0;
    for (const profile::Finding& finding : profile_.findings) {
      const std::string lead = fmt::format("{}. ", ++number);
      const std::string margin(lead.size(), ' ');
      std::string title = title_of(profile_, finding);
      const std::string share = share_cell(finding.gain, working(0));
      if (!share.empty()) title += fmt::format(" ({} of the run)", share);
      text += (number == 1 ? "\nFindings\n" : "\n") + paragraph(lead, title);
      const std::string line = printable(sources.at(finding.place));
      if (!line.empty())
        text += shortened(fmt::format("{}| {}", margin, line), terminal_width) + '\n';
      text += paragraph(margin, printable(finding.text));
    }
    return text;
  }

  std::string notes() const {
    std::string text;
    for (const std::string& note : profile_.notes) text += paragraph("Note: ", printable(note));
    return text.empty() ? text : '\n' + text;
  }

  /// Without the compiling, which a second run is spared.
  double working(int site) const {
    const profile::Totals& totals = tree_.totals[site];
    return std::max(profile_.sites[site].times.host - totals.compile_seconds,
                    totals.device_seconds);
  }

  std::string region_indent(int site) const {
    int depth = 0;
    while (site > 0) {
      site = profile_.sites[site].parent;
      depth += profile_.sites[site].kind == Kind::region ? 1 : 0;
    }
    return indentation(depth);
  }

  std::string indent(int site) const { return indentation(tree_.depths[site]); }

  const profile::Profile& profile_;
  Tree tree_;
  std::vector<bool> is_shown_;
  std::vector<int> shown_;  ///< in the tree's order
};

}  // namespace

std::string table(const profile::Profile& profile) { return Table(profile).text(); }

}  // namespace treadle::reports
