// Plots that show values as colours.
#pragma once

#include "harness/plot.hpp"

namespace treadle::harness::plotting {

void draw(Canvas& canvas, const Box& panel, const Heatmap& map);
void draw(Canvas& canvas, const Box& panel, const DiscMap& map);

}  // namespace treadle::harness::plotting
