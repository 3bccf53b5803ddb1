// A row of iterations, as a run of SIMD packets.
//
// Whole packets in the interior have code of their own, without a mask, and are jammed where that
// fills more registers. One masked copy of the body serves the borders and the end.
#pragma once

#include "passes/packet.hpp"

namespace treadle::passes {

/// How many copies of `loop` along `index` are worth jamming into one.
int jam_factor(const ir::Function& function, ir::Id loop, ir::Id index, const Lanes& lanes);

/// Appends `count` iterations, at least 1, from the index `first` on. `row` has that one index.
void map_row(ir::Builder& builder, ir::Id row, ir::Id first, ir::Id count, const Lanes& lanes);

}  // namespace treadle::passes
