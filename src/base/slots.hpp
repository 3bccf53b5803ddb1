// How a call's arguments and results cross into lowered code: as numbered slots.
#pragma once

#include <memory>
#include <vector>

#include "base/bits.hpp"
#include "base/buffer.hpp"
#include "treadle/value.hpp"

namespace treadle {

/// A scalar, or the elements of an array whose extents stand in the slots before it.
struct Slot {
  Bits bits = 0;
  std::shared_ptr<Buffer> array;
};

using Slots = std::vector<Slot>;

void append_slots(const Value& value, Slots& slots);
/// Builds a value of `type` from the slots that start at `next`, and moves `next` past them.
Value take_value(const Type& type, const Slots& slots, std::size_t& next);

}  // namespace treadle
