// A kernel, and the choices of how to run it.
#pragma once

#include "base/choices.hpp"
#include "base/launch.hpp"
#include "ir/function.hpp"

namespace treadle::passes {

/// An iteration that costs less needs several loads in flight in each thread to fill the memory
/// bus.
inline constexpr double light_iteration = 64;
inline constexpr int loads_in_flight = 4;
/// In bytes. The memory of an array on a GPU is aligned to it.
inline constexpr std::size_t widest_access = 16;

/// Heuristics fill a schedule, directives pin it and a tuning overrides it; the mapping passes only
/// carry it out.
struct Schedule {
  /// The loop at whose every round a lane that has ended its iteration starts another, or none.
  ir::Id refilled_loop = ir::Id::none;
  /// How many lanes wait, to finish and set up their iterations together.
  int refill_batch = 1;
  /// On a CPU: whether iterations run one at a time, as lanes would only get in the way.
  bool is_scalar = false;
  /// With groups: the iterations that make up a thread's work.
  enum class Share { group_apart, column, run } share = Share::group_apart;
  int group_size = 1;
  /// On a CPU with no lanes, the iterations that are one piece of straight code.
  int work_per_thread = 1;
  /// How many groups a multiprocessor should hold at once, which limits their registers. With 0,
  /// the vendor's compiler weighs the two.
  int resident_groups = 1;
  /// On a CPU: the packets that share an inner loop. With 0, each loop's registers decide.
  int jammed_packets = 0;
  /// Of the innermost counted loops. With 0, the vendor's compiler decides.
  int unrolled_rounds = 0;
};

/// Until it is mapped to a device, the function is: its parameters, the arrays that are private to
/// an iteration, a variable for each scalar total, the parallel loop, and an update of a
/// one-element array with each total. Parameter slots count the descriptor's arguments.
struct Kernel {
  ir::Function function;
  KernelDescriptor descriptor;
  Schedule schedule;
  ir::Id loop = ir::Id::none;
  Choices overrides;           ///< of its schedule, by the last word of each knob
  std::vector<Kernel> guests;  ///< the same loop for each guest target, unless it cannot be cut

  /// The parameter that follows an accumulated array.
  Bits sharing_slot(ir::Id array) const { return function[array].number + 1; }
};

/// The slots of the parameters that bound the iterations to run.
inline constexpr Bits begin_slot = ~Bits{0};
inline constexpr Bits end_slot = ~Bits{1};

}  // namespace treadle::passes
