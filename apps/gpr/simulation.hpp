// Running a Model through gpr.tdl.
#pragma once

#include "gpr/layout.hpp"
#include "treadle/device.hpp"
#include "treadle/value.hpp"

namespace treadle::gpr {

/// The samples, as `[channels, steps, traces]f32`.
Value scan(const Model& model, const Layout& layout, const Settings& settings,
           const Device& device);

}  // namespace treadle::gpr
