// The grid on which a model runs. It has the model's inside, with borders of its own around that.
#pragma once

#include <optional>

#include "gpr/model.hpp"

namespace treadle::gpr {

struct Settings {
  std::int64_t traces = 1;
  std::optional<double> cell;  ///< in place of the model's
  bool is_yee = false;
};

/// Each triple is in the order x, y, z.
struct Layout {
  /// Throws if the model cannot run so.
  Layout(const Model& model, const Settings& settings);

  std::int64_t cell_count() const { return cells[0] * cells[1] * cells[2]; }
  /// Of the fields, the media and the borders' state.
  std::int64_t bytes() const;
  double cells_per_wavelength() const { return shortest_wavelength / widest_cell; }

  std::array<std::int64_t, 3> cells{};
  std::array<std::int64_t, 3> border{};
  Triple cell{};
  Triple origin{};
  Triple low{};  ///< the inside, whose faces are drawn out through the borders
  Triple high{};
  std::size_t rotation = 0;  ///< the axis that is the arrays' first
  bool is_magnetic = false;
  double time_step = 0;
  std::int64_t steps = 0;
  double shortest_wavelength = 0;
  double widest_cell = 0;
  std::vector<std::string> notes;  ///< about solids that the grid does not reach
};

}  // namespace treadle::gpr
