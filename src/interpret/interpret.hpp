// The reference interpreter: the meaning of the language, which every device is held to.
#pragma once

#include <limits>

#include "base/slots.hpp"
#include "ir/function.hpp"
#include "treadle/program.hpp"

namespace treadle::interpret {

/// Which races end a run. A broken `@disjoint` promise always does.
struct Watch {
  bool every_loop = false;
  /// With `every_loop`: whether the iterations of a loop may accumulate into one element.
  std::function<bool(ir::Id loop, ir::Id storage)> accumulates;
};

/// Runs a function of the value stage, each loop in order and with every check. A failed check, a
/// race or going past `max_steps` operations and elements, throws an Error.
Slots interpret(const ir::Function& function, const Slots& arguments, const CallOptions& options,
                std::uint64_t max_steps = std::numeric_limits<std::uint64_t>::max(),
                const Watch& watch = {});

}  // namespace treadle::interpret
