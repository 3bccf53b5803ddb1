// The order of the passes, from a checked function to the code that is printed.
#pragma once

#include "analysis/races.hpp"
#include "base/target.hpp"
#include "passes/choices.hpp"

namespace treadle::passes {

struct Split {
  ir::Function host;            ///< finished; it holds the messages of the kernels too
  std::vector<Kernel> kernels;  ///< each still a parallel loop
  std::vector<Knob> knobs;      ///< if the chooser had choices, or was to list them
};

/// `function` is in the value stage, as it was lowered. `guests` are the kinds of device that
/// may run parts of its loops.
Split split_for(const Target& target, ir::Function function,
                std::vector<analysis::Accumulation> accumulations, Chooser chooser = Chooser(),
                const std::vector<Target>& guests = {});

/// One variant of a kernel, as the code of one thread. Heuristics choose a schedule unless one is
/// given.
Kernel finish_kernel(Kernel kernel, const Target& target, Variant variant,
                     const std::optional<Schedule>& schedule = {});

}  // namespace treadle::passes
