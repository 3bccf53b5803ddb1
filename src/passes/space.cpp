#include "passes/space.hpp"

#include <algorithm>
#include <utility>

namespace treadle::passes {

using namespace ir;

Space::Space(Builder& b, Id loop, Variant variant)
    : type(variant == Variant::narrow ? Scalar::i32 : Scalar::i64) {
  const auto bound = [&](Bits slot, const char* name) {
    return b.convert(
        type, b.append({.op = Op::parameter, .type = Scalar::i64, .number = slot, .name = name}));
  };
  begin = bound(begin_slot, "begin");
  end = bound(end_slot, "end");
  for (const Id index : b[loop].indices()) {
    const Ids& bounds = b[index].operands;
    indices.push_back(index);
    firsts.push_back(bounds[0]);
    extents.push_back(b.subtract(b.convert(type, bounds[1]), b.convert(type, bounds[0])));
  }
}

Ids Space::offsets_at(Builder& b, Id position) const {
  if (extents.size() == 1) return {position};
  // Division is quicker without a sign.
  const Scalar plain = integer_type(width_of(type), false);
  Ids shape;
  for (const Id extent : extents) shape.push_back(b.convert(plain, extent));
  Ids offsets = b.delinearise(b.convert(plain, position), shape);
  for (Id& offset : offsets) offset = b.convert(type, offset);
  return offsets;
}

Id Space::index_at(Builder& b, std::size_t axis, Id offset) const {
  const Scalar own = b.type_of(firsts[axis]);
  const Id distance = b.convert(own, offset);
  return size_of(own) >= size_of(type) ? b.lossless(Op::add, firsts[axis], distance)
                                       : b.add(firsts[axis], distance);
}

Substitution Space::indices_at(Builder& b, Id position) const {
  const Ids offsets = offsets_at(b, position);
  Substitution values;
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const Id value = values[indices[axis]] = index_at(b, axis, offsets[axis]);
    if (b[value].name.empty() && b[value].op != Op::constant)
      b.function[value].name = b[indices[axis]].name;
  }
  return values;
}

Surroundings take_apart(Kernel& kernel) {
  const Region body = std::exchange(kernel.function.body, {});
  const auto loop = std::find(body.begin(), body.end(), kernel.loop);
  return {{body.begin(), loop}, {loop + 1, body.end()}};
}

}  // namespace treadle::passes
