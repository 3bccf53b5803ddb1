// Run-time checks: proving them away, and turning the rest into reports.
#pragma once

#include "ir/builder.hpp"

namespace treadle::passes {

/// Drops the checks under `@unchecked`, and those that cannot fail.
void remove_needless_checks(ir::Function& function);

/// Makes each check a branch that records its message and leaves the block `work`. The values of
/// every message become 64-bit words.
void lower_checks(ir::Function& function, ir::Id work);

/// The bits of `value` as a u64, the way that they cross the runtime's interface.
ir::Id as_word(ir::Builder& builder, ir::Id value);

}  // namespace treadle::passes
