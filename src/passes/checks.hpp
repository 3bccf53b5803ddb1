// Run-time checks: proving them away, and turning the rest into reports.
#pragma once

#include "ir/builder.hpp"

namespace treadle::passes {

/// Drops the checks under `@unchecked`, and those that cannot fail.
enum class Checks { all, in_kernels, on_host };
void remove_needless_checks(ir::Function& function, Checks to_prove);

/// Makes each check in the block `work` a branch that records its message, does what `give_up`
/// appends, and leaves the block. The values of every message become 64-bit words.
void lower_checks(ir::Function& function, ir::Id work,
                  const std::function<void(ir::Builder&)>& give_up = {});

}  // namespace treadle::passes
