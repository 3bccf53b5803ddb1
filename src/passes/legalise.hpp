// Closing the gap between Treadle's arithmetic and that of the C family.
#pragma once

#include "base/target.hpp"
#include "ir/function.hpp"

namespace treadle::passes {

/// Afterwards every operation means what its spelling does on `target`:
/// - integers in registers have 32 or 64 bits, and accesses to narrower arrays convert;
/// - bools take part only in logic, selections and branches;
/// - no divisor is 0 or -1, and no shift count is out of range;
/// - a signed sum or product that cannot wrap is marked lossless.
void legalise(ir::Function& function, const Target& target);

}  // namespace treadle::passes
