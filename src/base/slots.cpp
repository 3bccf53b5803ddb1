#include "base/slots.hpp"

#include "base/leaves.hpp"

namespace treadle {

void append_slots(const Value& value, Slots& slots) {
  for (const Value& field : value.fields()) append_slots(field, slots);
  if (value.is_record()) return;
  if (value.is_complex()) return append_slots(value.parts(), slots);
  for (const std::int64_t extent : value.shape()) slots.push_back({to_bits(extent)});
  slots.push_back(value.shape().empty() ? Slot{read_element(value.scalar(), value.bytes(), 0)}
                                        : Slot{0, value.buffer()});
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
