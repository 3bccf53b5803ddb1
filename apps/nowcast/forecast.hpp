// The calls of nowcast.tdl.
#pragma once

#include <functional>

#include "nowcast/frames.hpp"
#include "nowcast/tracks.hpp"
#include "treadle/device.hpp"

namespace treadle::nowcast {

struct Settings {
  std::size_t history;  ///< how many of the latest frames give the flow
  bool tracks_cells;
  float cell_dbz;
  std::int32_t least_area;
};

struct Score {
  std::int64_t hits;
  std::int64_t misses;
  std::int64_t false_alarms;

  /// The critical success index. It is NaN if neither frame has rain.
  double csi() const {
    return static_cast<double>(hits) / static_cast<double>(hits + misses + false_alarms);
  }
};

/// What a sequence of frames says of the future. It holds only the latest few frames at a time.
class Forecaster {
 public:
  using Reader = std::function<Value(const Moment&)>;

  Forecaster(const Schedule& schedule, const Reader& read, const Settings& settings, Device device);

  const Value& latest() const { return latest_; }
  /// Those of every input, and then at each lead.
  const std::vector<Sighting>& sightings() const { return sightings_; }
  std::int32_t track_count() const { return track_count_.as<std::int32_t>(); }
  Value motion() const;
  Value forecast(double lead) const;
  Score score(const Value& forecast, const Value& observed, double dbz) const;
  std::string picture(double lead) const;

 private:
  void track(const Value& frame, double minute, double gap, const Settings& settings);
  void extend_tracks(const std::vector<double>& leads);

  Device device_;
  Value latest_;
  Value flow_;
  Value cells_;
  Value track_count_ = Value::of<std::int32_t>(0);
  std::vector<Sighting> sightings_;
};

/// The made-up frames of `--demo`.
Value sample_frame(double minute, const Device& device);

}  // namespace treadle::nowcast
