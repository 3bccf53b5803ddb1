// Merging the copies of an accumulated array that threads, devices or ranks have filled.
#pragma once

#include "base/launch.hpp"

namespace treadle {

/// Joins each element of `source` into that of `target`, by the language's arithmetic.
void join_elements(Combine combine, Scalar type, void* target, const void* source,
                   std::size_t count);

}  // namespace treadle
