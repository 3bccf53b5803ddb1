#pragma once

#include "check/term.hpp"

namespace treadle::check {

/// Fills in `is_read_once` and `changed_meanwhile` for the variables of a checked function. They
/// tell lowering which values need no memory of their own.
void find_lifetimes(Instance& instance);

}  // namespace treadle::check
