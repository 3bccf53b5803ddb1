// A kernel, and the choices of how to run it.
#pragma once

#include "base/launch.hpp"
#include "ir/function.hpp"

namespace treadle::passes {

/// Heuristics fill a schedule and directives pin it; the mapping passes only carry it out.
struct Schedule {
  /// The loop at whose every round a lane that has ended its iteration starts another, or none.
  ir::Id refilled_loop = ir::Id::none;
  /// How many lanes wait, to finish and set up their iterations together.
  int refill_batch = 1;
  /// On a CPU: whether whole packets have code of their own, without a mask.
  bool has_full_packets = false;
  int group_size = 1;
  int work_per_thread = 1;
};

/// Until it is mapped to a device, the function is: its parameters, the arrays that are private to
/// an iteration, a variable for each scalar total, the parallel loop, and an update of a
/// one-element array with each total. Parameter slots count the descriptor's arguments.
struct Kernel {
  ir::Function function;
  KernelDescriptor descriptor;
  Schedule schedule;
  ir::Id loop = ir::Id::none;

  /// The parameter that follows an accumulated array.
  Bits sharing_slot(ir::Id array) const { return function[array].number + 1; }
};

/// The slots of the parameters that bound the iterations to run.
inline constexpr Bits begin_slot = ~Bits{0};
inline constexpr Bits end_slot = ~Bits{1};

}  // namespace treadle::passes
