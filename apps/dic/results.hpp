// A frame's points as a table, as maps and in summary.
#pragma once

#include "dic/analysis.hpp"

namespace treadle::dic {

/// In the order of the constants in dic_refine.tdl.
constexpr std::array<const char*, 6> status_names{"good",    "masked",      "featureless",
                                                  "outside", "unconverged", "weak"};

std::array<std::size_t, status_names.size()> count_statuses(const Value& points);

/// The value that this `share` of a field's numbers lie below. NaN if it has none.
double quantile(const Value& field, double share);

/// CSV, with a row for each point of the grid.
std::string table_of(const Value& points, const Grid& grid);

/// The bytes of a PNG file.
std::string maps_of(const Value& points, const Grid& grid);

}  // namespace treadle::dic
