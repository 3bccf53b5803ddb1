// The access analysis: what each loop reads, writes and accumulates, and under which conditions.
// The region of an access is its subscripts over the ranges of the loops around it, cut by its
// guards; model.hpp turns regions into constraints.
#pragma once

#include "ir/function.hpp"

namespace treadle::analysis {

/// A condition that is known to be `holds`, or the index of a loop that is running.
struct Guard {
  ir::Id subject;
  bool holds = true;
};
using Guards = std::vector<Guard>;
/// A proof uses only this many guards, the nearest ones.
inline constexpr std::size_t max_guards = 128;

/// Visits each node with what is known on reaching it: the branches and loops around it, the exits
/// not taken and the checks passed.
void walk_guarded(const ir::Function& function, const ir::Region& region, Guards& guards,
                  const std::function<void(ir::Id, const Guards&)>& visit);

/// A load, store or update.
struct Access {
  ir::Id node;
  Guards guards;
};

/// The accesses of `loop` to storage that is declared outside it, by storage, in program order.
std::map<ir::Id, std::vector<Access>> accesses_of(const ir::Function& function, ir::Id loop,
                                                  Guards guards = {});

/// Whether `statement` surely writes every element of `array`, and reads none.
bool overwrites(const ir::Function& function, ir::Id statement, ir::Id array);

}  // namespace treadle::analysis
