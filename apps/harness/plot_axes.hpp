// What all plots have: a frame, ticks and labels.
#pragma once

#include "harness/plot.hpp"

namespace treadle::harness::plotting {

inline constexpr Colour ink = TextStyle{}.colour;
inline constexpr Colour no_value{215, 215, 215};
inline constexpr int tick_length = 6;
inline constexpr int dash = 6;

/// The centre of a pixel.
inline Point point(int x, int y) { return {x + 0.5, y + 0.5}; }

double share_of(const Axis& axis, double value);
/// The pixel, of `length` along the axis, that holds `value`.
int pixel_of(const Axis& axis, double value, int length);
bool has_logarithm(double value);
/// The multiples of `step` on the axis.
std::vector<double> multiples(const Axis& axis, double step);
std::vector<double> ticks(const Axis& axis, double most = 7);

void draw_frame(Canvas& canvas, const Box& box);
void draw_across(Canvas& canvas, const Box& box, const Axis& across);
void draw_left_tick(Canvas& canvas, const Box& box, int y, const std::string& text);
void draw_left_label(Canvas& canvas, const Box& box, const std::string& label);
/// Shrinks a line that would not fit the panel.
void draw_caption(Canvas& canvas, const std::string& text, Point at, double size);
void draw_title(Canvas& canvas, const Box& box, const std::string& title);

}  // namespace treadle::harness::plotting
