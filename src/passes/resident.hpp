// Scalars that stay on the device between kernels.
#pragma once

#include "ir/function.hpp"

namespace treadle::passes {

/// Moves the host's arithmetic on the results of kernels into kernels of one iteration, unless the
/// host needs the value: to choose a way, size an array or a launch, print it or return it. The
/// variables and values that pass between kernels become arrays without axes.
void keep_scalars_on_device(ir::Function& function);

}  // namespace treadle::passes
