// Storm cells over time, as a table and as a picture.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "treadle/value.hpp"

namespace treadle::nowcast {

/// A cell of nowcast_cells.tdl at one time. One after minute 0 is a forecast.
struct Sighting {
  int track;
  double minute;
  double age;
  double x;
  double y;
  double rightward;
  double downward;
  int area;
  double peak;
  double mean;
};

std::vector<Sighting> sightings_of(const Value& cells, double minute);
/// CSV, track by track.
std::string table_of(std::vector<Sighting> sightings);

struct Panel {
  std::string title;
  Value colours;  ///< `[h, w, 3]u8`
};

/// The bytes of a PNG file: the latest frame with the tracks and the `[2, h, w]` motion, and beside
/// it a forecast. `scale` is the colours of 5, 10, 15... dBZ.
std::string picture_of(const std::array<Panel, 2>& panels, const Value& scale, const Value& motion,
                       const std::vector<Sighting>& sightings);

}  // namespace treadle::nowcast
