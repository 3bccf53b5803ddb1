// Plots of curves.
#pragma once

#include "harness/plot.hpp"

namespace treadle::harness::plotting {

void draw(Canvas& canvas, const Box& box, const Chart& chart);
void draw(Canvas& canvas, const Box& box, const LogChart& chart);

}  // namespace treadle::harness::plotting
