// The reference interpreter: the meaning of the language, which every device is held to.
#pragma once

#include <limits>

#include "base/slots.hpp"
#include "ir/function.hpp"
#include "treadle/program.hpp"

namespace treadle::interpret {

/// Runs a function of the value stage, each loop in order and with every check. A failed check, or
/// going past `max_steps` operations and elements, throws an Error.
Slots interpret(const ir::Function& function, const Slots& arguments, const CallOptions& options,
                std::uint64_t max_steps = std::numeric_limits<std::uint64_t>::max());

}  // namespace treadle::interpret
