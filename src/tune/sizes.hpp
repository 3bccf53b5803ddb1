// Which arguments say how much work a call has.
#pragma once

#include "ir/function.hpp"
#include "runtime/size_class.hpp"

namespace treadle::tune {

/// Keeps the extents, and the numbers from which plain arithmetic gives the length of a loop or an
/// array. A radius is one of those, and a seed or a threshold is not.
runtime::Sizes sizes_that_matter(runtime::Sizes all, const ir::Function& function);

}  // namespace treadle::tune
