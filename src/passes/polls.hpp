// Letting a caller stop a function that is running.
#pragma once

#include "ir/function.hpp"

namespace treadle::passes {

/// Puts a check that no stop was asked for into each loop that could run for long.
void add_polls(ir::Function& function);

}  // namespace treadle::passes
