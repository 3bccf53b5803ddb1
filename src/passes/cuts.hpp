// How a loop can be cut into pieces, for several devices or for too little memory.
#pragma once

#include "analysis/ranges.hpp"
#include "ir/builder.hpp"
#include "passes/kernel.hpp"

namespace treadle::passes {

struct LoopCuts {
  Cuts cuts;
  ir::Ids words;  ///< the host's values that the terms name, counted from 0
  std::map<ir::Id, Slice> slices;
};

/// `host` stands before `loop`, which is in the value stage.
LoopCuts find_cuts(ir::Builder& host, analysis::Ranges& ranges, ir::Id loop);

/// Marks the arguments that stay on the device, and the loops that other devices cannot speed up.
void weigh_sharing(const ir::Function& host, std::vector<Kernel>& kernels, const Target& target);

}  // namespace treadle::passes
