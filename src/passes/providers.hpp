// The answers to `is_provided`, for an explanation of what will run on this machine.
#pragma once

#include <string>

#include "base/target.hpp"
#include "ir/function.hpp"

namespace treadle::passes {

/// Makes each `is_provided` a constant, so that the code that it rules out folds away. Gives a line
/// for each provider that is not used, with the reason.
std::string settle_providers(ir::Function& function, const Target& target, bool uses_vendor);

}  // namespace treadle::passes
