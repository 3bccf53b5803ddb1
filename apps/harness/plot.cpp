#include "harness/plot.hpp"

#include <fmt/core.h>

#include <cmath>

#include "harness/plot_curves.hpp"
#include "harness/plot_maps.hpp"
#include "treadle/error.hpp"

namespace treadle::harness {
namespace {

constexpr int panel_width = 860;
constexpr int panel_height = 580;
constexpr Box plot_in_panel{100, 56, 600, 420};

int columns_for(std::size_t panels) {
  if (panels == 0 || panels > Figure::max_panels) {
    throw Error(fmt::format("a picture holds 1 to {} plots, not {}", Figure::max_panels, panels));
  }
  return static_cast<int>(std::ceil(std::sqrt(panels)));
}

}  // namespace

Figure::Figure(std::size_t panels)
    : columns_(columns_for(panels)),
      canvas_(columns_ * panel_width,
              (static_cast<int>(panels) + columns_ - 1) / columns_ * panel_height) {}

Box Figure::next_panel() {
  Box box = plot_in_panel;
  box.left += used_ % columns_ * panel_width;
  box.top += used_ / columns_ * panel_height;
  ++used_;
  return box;
}

void Figure::add(const Chart& chart) { plotting::draw(canvas_, next_panel(), chart); }
void Figure::add(const Heatmap& map) { plotting::draw(canvas_, next_panel(), map); }
void Figure::add(const LogChart& chart) { plotting::draw(canvas_, next_panel(), chart); }
void Figure::add(const DiscMap& map) { plotting::draw(canvas_, next_panel(), map); }

}  // namespace treadle::harness
