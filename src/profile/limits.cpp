#include "profile/limits.hpp"

#include <algorithm>

namespace treadle::profile {

std::optional<Limit> limit_of(const Profile& profile, const Site& site) {
  if (!site.counts || !profile.ceilings || profile.ceilings->bandwidths.empty()) return {};
  const Ceilings& ceilings = *profile.ceilings;
  const Work& work = site.counts->work;
  Limit limit{"f32", work.f32, ceilings.f32};
  for (const Limit& other :
       {Limit{"f64", work.f64, ceilings.f64}, Limit{"integer", work.integer, ceilings.integer}}) {
    if (other.peak > 0 && other.operations * limit.peak > limit.operations * other.peak)
      limit = other;
  }
  // Between two measured sizes the smaller one counts, so that the limit is never too low.
  const double footprint =
      site.counts->bytes_moved / static_cast<double>(std::max<std::uint64_t>(site.calls, 1));
  limit.bandwidth = ceilings.bandwidths.front().rate;
  for (const Ceilings::Bandwidth& level : ceilings.bandwidths) {
    if (level.footprint <= footprint) limit.bandwidth = level.rate;
  }
  if (limit.peak <= 0 || limit.bandwidth <= 0) return {};
  const double moving = site.counts->bytes_moved / limit.bandwidth;
  limit.seconds = std::max(moving, limit.operations / limit.peak);
  limit.is_memory_bound = moving == limit.seconds;
  return limit;
}

}  // namespace treadle::profile
