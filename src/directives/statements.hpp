// Whether the code after a directive is something that a region can hold.
#pragma once

#include <span>

#include "directives/tokens.hpp"

namespace treadle::directives {

/// Why a region cannot stand before these tokens, or an empty text if it can.
std::string fault_before(std::span<const Token> following);

}  // namespace treadle::directives
