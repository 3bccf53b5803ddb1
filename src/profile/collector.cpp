#include "profile/collector.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace treadle::profile {

Collector::Collector() { profile_.sites.push_back({.name = "whole run", .calls = 1}); }

int Collector::site(int parent, Kind kind, const std::string& name, const Place& place) {
  const auto [found, is_new] =
      sites_.try_emplace({parent, kind, name, place}, static_cast<int>(profile_.sites.size()));
  if (is_new) profile_.sites.push_back({parent, kind, name, place});
  return found->second;
}

int Collector::track(int rank, const std::string& name, bool is_device) {
  const auto [found, is_new] =
      tracks_.try_emplace({rank, name}, static_cast<int>(profile_.tracks.size()));
  if (is_new) profile_.tracks.push_back({rank, name, is_device});
  profile_.ranks = std::max(profile_.ranks, rank + 1);
  return found->second;
}

void Collector::add(int site, int track, double begin, double end) {
  const Track& where = profile_.tracks[track];
  Site& totals = profile_.sites[site];
  const auto time = where.is_device ? &Times::device : &Times::host;
  if (where.rank >= std::ssize(totals.by_rank)) totals.by_rank.resize(where.rank + 1);
  totals.times.*time += end - begin;
  totals.by_rank[where.rank].*time += end - begin;
  extent_ = std::max(extent_, end);
  keep({site, track, begin, end, 1, end - begin});
  if (profile_.spans.size() > room_) coarsen();
}

void Collector::keep(const Span& span) {
  if (span.end - span.begin < grain_) {
    const std::uint64_t key = static_cast<std::uint64_t>(span.site) << 32 | span.track;
    const auto [found, is_new] = latest_.try_emplace(key, profile_.spans.size());
    Span* last = is_new ? nullptr : &profile_.spans[found->second];
    if (last != nullptr && std::floor(last->begin / grain_) == std::floor(span.begin / grain_)) {
      last->begin = std::min(last->begin, span.begin);
      last->end = std::max(last->end, span.end);
      last->calls += span.calls;
      last->busy += span.busy;
      return;
    }
    found->second = profile_.spans.size();
  }
  profile_.spans.push_back(span);
}

void Collector::coarsen() {
  std::ranges::sort(profile_.spans, {}, &Span::begin);
  while (profile_.spans.size() > max_spans / 2 && grain_ <= extent_) {
    grain_ = std::max({2 * grain_, extent_ / max_spans, 1e-9});
    latest_.clear();
    for (const Span& span : std::exchange(profile_.spans, {})) keep(span);
  }
  // Each pair of a site and a track keeps a span, however many pairs there are.
  room_ = std::max(max_spans, 2 * profile_.spans.size());
}

Profile Collector::take() {
  for (Site& site : profile_.sites) site.by_rank.resize(profile_.ranks > 1 ? profile_.ranks : 0);
  return std::move(profile_);
}

}  // namespace treadle::profile
