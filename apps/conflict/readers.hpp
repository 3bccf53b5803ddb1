// Flight plans from files. Each Error names `origin` and the line.
#pragma once

#include "conflict/traffic.hpp"

namespace treadle::conflict {

/// A table with a header, and a row for each waypoint.
Traffic read_table(std::string_view text, const std::string& origin, const Outlook& outlook);

/// Flies the commands of a BlueSky scenario. One that may change a flight and is not understood is
/// an error, or if `skips_unknown` a note.
Traffic read_bluesky(std::string_view text, const std::string& origin, const Outlook& outlook,
                     bool skips_unknown);

}  // namespace treadle::conflict
