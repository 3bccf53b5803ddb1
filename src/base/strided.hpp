// `@strided`, which lets an `extern fn` work on a block of a matrix where it lies.
#pragma once

#include "base/routine.hpp"

namespace treadle {

/// In a call of such a routine, each address is followed by an integer, which is not passed on: the
/// bytes to add to that address.
inline constexpr auto strided_trait = static_cast<Routine::Trait>('s');

}  // namespace treadle
