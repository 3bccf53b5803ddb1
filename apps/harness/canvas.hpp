// A picture to draw on, in pixels from its top left corner.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/font.hpp"

namespace treadle::harness {

using Colour = std::array<std::uint8_t, 3>;

struct Box {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
  int right() const { return left + width; }
  int bottom() const { return top + height; }
};

struct TextStyle {
  double size = 13;      ///< the height of a capital
  double anchor = 0.5;   ///< where the position lies along the text: 0 its start, 1 its end
  bool upright = false;  ///< reads from the bottom up
  Colour colour{30, 30, 30};
};

/// White at first. Whatever falls outside it is left out.
class Canvas {
 public:
  Canvas(int width, int height);

  void fill(const Box& box, Colour colour, double opacity = 1);
  /// Joins the points with a line of this radius.
  void draw(const std::vector<Point>& points, double radius, Colour colour);
  /// `at` is halfway up the capitals.
  void write(std::string_view text, Point at, const TextStyle& style = {});
  /// The bytes of a PNG file.
  std::string png() const;

 private:
  int width_;
  int height_;
  std::vector<Colour> pixels_;
};

}  // namespace treadle::harness
