// The rules of `parallel`.
#pragma once

#include "ir/function.hpp"

namespace treadle::analysis {

/// Storage that the iterations of a loop share, all of them only updating it by `combine`. For
/// Op::prefix, they all take prefix sums of it.
struct Accumulation {
  ir::Id loop;
  ir::Id storage;
  ir::Op combine;
};

/// Shows that whatever a parallel loop writes is owned by one iteration, accumulated, atomic or
/// promised, and returns the accumulations, those of outer loops first. Throws a Diagnostic with
/// both accesses.
std::vector<Accumulation> check_races(const ir::Function& function);

/// The accumulations of `function`, which deals out the iterations of `proved` in another way and
/// so cannot race either. `known` are those of `proved`.
std::vector<Accumulation> same_accumulations(const ir::Function& function,
                                             const ir::Function& proved,
                                             const std::vector<Accumulation>& known);

}  // namespace treadle::analysis
