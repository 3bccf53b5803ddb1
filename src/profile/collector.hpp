// Builds a profile from events, in memory that does not grow with their number.
#pragma once

#include <tuple>
#include <unordered_map>

#include "profile/profile.hpp"

namespace treadle::profile {

class Collector {
 public:
  static constexpr std::size_t max_spans = 50'000;
  static constexpr int whole_run = 0;

  Collector();

  /// These two give the same number for the same arguments.
  int site(int parent, Kind kind, const std::string& name, const Place& place = {});
  int track(int rank, const std::string& name, bool is_device);

  /// Adds to the site's host or device time, as the track says. The caller counts the calls.
  void add(int site, int track, double begin, double end);

  Site& operator[](int site) { return profile_.sites[site]; }
  Profile& profile() { return profile_; }
  /// Ends the collection.
  Profile take();

 private:
  void keep(const Span& span);
  void coarsen();

  Profile profile_;
  std::map<std::tuple<int, Kind, std::string, Place>, int> sites_;
  std::map<std::pair<int, std::string>, int> tracks_;
  std::unordered_map<std::uint64_t, std::size_t> latest_;  ///< short span, by site and track
  double grain_ = 0;  ///< a site's shorter spans are folded if they start in the same interval
  double extent_ = 0;
  std::size_t room_ = max_spans;
};

}  // namespace treadle::profile
