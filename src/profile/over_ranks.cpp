#include "profile/over_ranks.hpp"

#include <algorithm>

#include "profile/collector.hpp"
#include "profile/findings.hpp"

namespace treadle::profile {
namespace {

/// Folded calls are spread evenly over their interval, for the collector to fold again.
void add_span(Collector& collector, int site, int track, const Span& span) {
  const auto count = static_cast<double>(span.calls);
  const double each = span.busy / count;
  const double step = (span.end - span.begin - each) / std::max(count - 1, 1.0);
  for (std::uint64_t i = 0; i < span.calls; ++i) {
    const double begin = span.begin + step * static_cast<double>(i);
    collector.add(site, track, begin, begin + each);
  }
}

void add_rank(Collector& collector, int rank, const Profile& own) {
  std::vector<int> sites;
  for (const Site& site : own.sites) {
    sites.push_back(site.parent < 0
                        ? Collector::whole_run
                        : collector.site(sites[site.parent], site.kind, site.name, site.place));
  }
  for (const Span& span : own.spans) {
    const Track& track = own.tracks[span.track];
    add_span(collector, sites[span.site], collector.track(rank, track.name, track.is_device), span);
  }
  for (std::size_t i = 0; i < sites.size(); ++i) {
    const Site& part = own.sites[i];
    Site& site = collector[sites[i]];
    site.calls += part.calls;
    site.bytes += part.bytes;
    site.iterations += part.iterations;
    site.peak_bytes = std::max(site.peak_bytes, part.peak_bytes);
    if (!site.resources) site.resources = part.resources;
    // The kernels of a CPU have device time, but no spans for it.
    site.by_rank.resize(rank + 1);
    site.times.device += part.times.device - site.by_rank[rank].device;
    site.by_rank[rank].device = part.times.device;
  }
  Profile& whole = collector.profile();
  whole.sources.insert(own.sources.begin(), own.sources.end());
  for (const std::string& note : own.notes) {
    if (std::ranges::count(whole.notes, note) == 0) whole.notes.push_back(note);
  }
  if (whole.device.find(own.device) == std::string::npos)
    whole.device += (whole.device.empty() ? "" : ", ") + own.device;
}

}  // namespace

Profile over_ranks(const std::vector<Profile>& ranks) {
  Collector collector;
  collector[Collector::whole_run].calls = 0;
  for (int rank = 0; rank < std::ssize(ranks); ++rank) add_rank(collector, rank, ranks[rank]);
  Profile whole = collector.take();
  whole.findings = find_faults(whole);
  return whole;
}

}  // namespace treadle::profile
