#include "base/slots.hpp"

#include "base/leaves.hpp"

namespace treadle {

void append_slots(const Value& value, Slots& slots) {
  for (const Value& leaf : leaves_of(value)) {
    for (const std::int64_t extent : leaf.shape()) slots.push_back({to_bits(extent)});
    slots.push_back(leaf.shape().empty() ? Slot{read_element(leaf.scalar(), leaf.bytes(), 0)}
                                         : Slot{0, leaf.buffer()});
  }
}

Value take_value(const Type& type, const Slots& slots, std::size_t& next) {
  std::vector<Value> leaves;
  for (Type& leaf : leaf_types(type)) {
    for (std::int64_t& extent : leaf.shape) extent = from_bits<std::int64_t>(slots[next++].bits);
    const Slot& slot = slots[next++];
    leaves.push_back(leaf.is_array() ? Value(leaf.scalar, leaf.shape, slot.array)
                                     : scalar_value(leaf.scalar, slot.bits));
  }
  std::size_t first = 0;
  return assemble(type, leaves, first);
}

}  // namespace treadle
