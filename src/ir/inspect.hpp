#pragma once

#include "ir/function.hpp"

namespace treadle::ir {

std::string print(const Function& function);

/// Throws std::logic_error, naming `after`, if a value is out of scope or badly typed.
void verify(const Function& function, std::string_view after);

}  // namespace treadle::ir
