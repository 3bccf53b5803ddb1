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

}  // namespace treadle::analysis
