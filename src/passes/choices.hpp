// The compiler's choices that a tuning can override. None changes what a program means, and what a
// directive has pinned is not on offer.
#pragma once

#include "base/choices.hpp"
#include "base/target.hpp"
#include "passes/kernel.hpp"

namespace treadle::passes {

class Chooser {
 public:
  /// With no choices it does nothing, unless it is to list the knobs.
  explicit Chooser(Choices choices = {}, bool lists = false)
      : choices_(std::move(choices)), is_active_(lists || !choices_.empty()) {}

  /// Pins the level of each nest that has the threads or lanes, and the size of its teams.
  void levels(ir::Function& function, const Target& target);
  /// Pins the order of the ranges of each flat loop, and whether it keeps anything on chip.
  void ranges(ir::Function& function);
  /// Fills in the kernel's `overrides`.
  void schedule(Kernel& kernel, const Target& target);

  std::vector<Knob> knobs;

 private:
  /// The value that is chosen from `values`, or nothing if that is left to the heuristics.
  std::optional<std::string> choose(const Location& loop, std::string_view word,
                                    std::vector<std::string> values);

  Choices choices_;
  bool is_active_;
};

Schedule overridden(Schedule schedule, const Choices& overrides);

/// Marks the innermost counted loops, for the printer to pass on.
void ask_for_unrolling(ir::Function& function, int rounds);

}  // namespace treadle::passes
