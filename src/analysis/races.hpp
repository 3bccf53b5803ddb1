// The rules of `parallel`.
#pragma once

#include "ir/function.hpp"

namespace treadle::analysis {

/// Storage that the iterations of a loop share, all of them only updating it by `combine`.
struct Accumulation {
  ir::Id loop;
  ir::Id storage;
  ir::Op combine;
};

/// Shows that whatever a parallel loop writes is owned by one iteration or else accumulated, and
/// returns the accumulations, those of outer loops first. Throws a Diagnostic with both accesses.
std::vector<Accumulation> check_races(const ir::Function& function);

}  // namespace treadle::analysis
