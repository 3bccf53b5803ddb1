// A small font of pen strokes, so that plots need no font files and scale smoothly.
#pragma once

#include <string_view>
#include <vector>

namespace treadle::harness {

struct Point {
  double x = 0;
  double y = 0;
};

/// A line of text in units of a capital's height, from the left of its baseline, with y upward.
struct Lettering {
  std::vector<std::vector<Point>> strokes;
  double width = 0;
};

/// Has printable ASCII and the signs for squared and cubed; any other character is a box.
Lettering letter(std::string_view text);

}  // namespace treadle::harness
