#include "reports/lanes.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

namespace treadle::reports {
namespace {

/// Later lanes hold no nested spans, so that finding a place takes no search through them all.
constexpr std::size_t nesting_lanes = 16;

class Sorter {
 public:
  Sorter(const profile::Profile& profile, const Tree& tree) : profile_(profile), tree_(tree) {}

  /// Takes one track's spans by their beginnings, the outer first.
  void add(Placed placed) {
    const std::size_t lane = lane_for(placed);
    if (lane == lanes.size()) lanes.emplace_back();
    if (lane < nesting_lanes) {
      placed.depth = static_cast<int>(open_[lane].size());
      open_[lane].push_back(placed);
    } else {
      flat_ends_.emplace(placed.end, lane);
    }
    lanes[lane].push_back(placed);
    latest_lanes_[site_of(placed)] = lane;
  }

  std::vector<Lane> lanes;

 private:
  std::size_t lane_for(const Placed& placed) {
    // A site's folded spans read best as one row.
    const std::size_t latest = latest_lanes_[site_of(placed)];
    if (profile_.spans[placed.span].calls > 1 && latest < nesting_lanes && fits(placed, latest))
      return latest;
    for (std::size_t lane = 0; lane < nesting_lanes; ++lane) {
      if (fits(placed, lane)) return lane;
    }
    if (flat_ends_.empty() || flat_ends_.begin()->first > placed.begin) return lanes.size();
    return flat_ends_.extract(flat_ends_.begin()).value().second;
  }

  bool fits(const Placed& placed, std::size_t lane) {
    Lane& open = open_[lane];
    const auto holds = [&](const Placed& outer) {
      return placed.end <= outer.end && tree_.holds(site_of(outer), site_of(placed));
    };
    while (!open.empty() && open.back().end <= placed.begin && !holds(open.back())) open.pop_back();
    return open.empty() || holds(open.back());
  }

  int site_of(const Placed& placed) const { return profile_.spans[placed.span].site; }

  const profile::Profile& profile_;
  const Tree& tree_;
  std::vector<Lane> open_{nesting_lanes};
  std::set<std::pair<std::int64_t, std::size_t>> flat_ends_;
  std::map<int, std::size_t> latest_lanes_;
};

}  // namespace

std::vector<std::vector<Lane>> lanes_of(const profile::Profile& profile, const Tree& tree) {
  std::vector<Lane> by_track(profile.tracks.size());
  for (int i = 0; i < std::ssize(profile.spans); ++i) {
    const profile::Span& span = profile.spans[i];
    by_track[span.track].push_back(
        {i, std::llround(span.begin * 1e9), std::llround(std::max(span.begin, span.end) * 1e9)});
  }
  std::vector<std::vector<Lane>> tracks;
  for (Lane& spans : by_track) {
    std::ranges::sort(spans, {}, [&](const Placed& placed) {
      return std::tuple(placed.begin, -placed.end, profile.spans[placed.span].site, placed.span);
    });
    Sorter sorter(profile, tree);
    for (const Placed& placed : spans) sorter.add(placed);
    tracks.push_back(std::move(sorter.lanes));
  }
  return tracks;
}

}  // namespace treadle::reports
