// Pictures of results, with labelled axes and a colour scale.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/canvas.hpp"

namespace treadle::harness {

struct Axis {
  std::string label;
  double low = 0;
  double high = 1;
};

/// A grid of positive values, coloured by their logarithm. Other values are grey.
struct Heatmap {
  std::string title;
  std::string note;  ///< small print under the plot
  Axis across;
  Axis down;
  std::string value_label;
  std::size_t columns = 0;
  std::vector<double> values;  ///< row by row from the top; the rows fill both axes
  int decades = 6;             ///< the most that the colours span, down from the largest value
  std::vector<double> rules;   ///< places on `down` to mark with a dashed line
  /// Colours both signs instead, linearly from blue to red, and saturates at this size.
  double signed_limit = 0;
  double signed_centre = 0;  ///< the value that is white then
  bool is_to_scale = false;  ///< whether a unit is as long on both axes
};

struct Curve {
  std::string label;
  std::vector<Point> points;
  /// In a Chart: one for each point, which is then a mark with a bar this far up and down.
  std::vector<double> errors;
};

/// Curves on linear axes that hold them all. A point whose height is NaN breaks its line.
struct Chart {
  std::string title;
  std::string across_label;
  std::string up_label;
  std::vector<Curve> curves;
  bool holds_zero = true;  ///< whether the height 0 is in view
};

/// Curves on a logarithmic vertical axis, from 0 on the other. A point that is not finite is left
/// out, and one that is not positive lies on the bottom edge.
struct LogChart {
  std::string title;
  std::string across_label;
  std::string up_label;
  std::vector<Curve> curves;
  double rule = 0;             ///< a positive height to mark with a dashed line
  std::optional<Axis> across;  ///< for one that does not count from 0
};

struct Disc {
  Point centre;
  double radius = 0;
  double value = 0;
};

/// Discs on axes of one scale that point right and up, each over those before it. Their colours are
/// linear in their values, and grey for NaN.
struct DiscMap {
  std::string title;
  std::string across_label;
  std::string up_label;
  Axis scale;
  std::vector<Disc> discs;
};

/// One picture of several plots, in reading order.
class Figure {
 public:
  static constexpr std::size_t max_panels = 64;

  explicit Figure(std::size_t panels);
  /// Draws into the next free panel.
  void add(const Chart& chart);
  void add(const Heatmap& map);
  void add(const LogChart& chart);
  void add(const DiscMap& map);
  /// The bytes of a PNG file.
  std::string png() const { return canvas_.png(); }

 private:
  Box next_panel();

  int columns_;
  int used_ = 0;
  Canvas canvas_;
};

}  // namespace treadle::harness
