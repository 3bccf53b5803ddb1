#include "passes/space.hpp"

#include <algorithm>
#include <utility>

#include "analysis/ranges.hpp"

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

Space Space::of_inner(Builder& b, Id loop) {
  analysis::Ranges ranges(b.function);
  double most = 1;
  for (const Id index : b[loop].indices()) {
    const Ids& bounds = b[index].operands;
    most *= std::max(static_cast<double>(ranges[bounds[1]].high - ranges[bounds[0]].low), 1.0);
  }
  Space space;
  // The margin is for the positions past the end that a thread or a lane steps to.
  space.type = most < 1.5 * small_limit ? Scalar::i32 : Scalar::i64;
  space.begin = b.number(space.type, 0);
  for (const Id index : b[loop].indices()) {
    const Ids& bounds = b[index].operands;
    const Id span = b.subtract(b.convert(space.type, bounds[1]), b.convert(space.type, bounds[0]));
    space.indices.push_back(index);
    space.firsts.push_back(bounds[0]);
    space.extents.push_back(b.select(b.less(bounds[0], bounds[1]), span, space.begin));
  }
  space.end = b.product(space.extents);
  return space;
}

Ids Space::offsets_at(Builder& b, Id position, std::size_t ranges) const {
  ranges = std::min(ranges, extents.size());
  if (ranges == 1) return {position};
  // Division is quicker without a sign.
  const Scalar plain = integer_type(width_of(type), false);
  Ids shape;
  for (const Id extent : std::span(extents).first(ranges))
    shape.push_back(b.convert(plain, extent));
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
  return indices_at(b, offsets_at(b, position));
}

Substitution Space::indices_at(Builder& b, const Ids& offsets) const {
  Substitution values;
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const Id value = values[indices[axis]] = index_at(b, axis, offsets[axis]);
    if (b[value].name.empty() && b[value].op != Op::constant)
      b.function[value].name = b[indices[axis]].name;
  }
  return values;
}

void each_in_tiles(Builder& b, Id first, Id end, Id step, std::int64_t spacing, int depth,
                   const std::function<void(Id)>& visit) {
  if (depth == 1) return b.stride(first, end, step, visit);
  const Id next = b.variable(first, "position");
  b.scope(Op::loop, [&](Id self) {
    const Id position = b.load(next);
    const auto at = [&](int i) {
      return b.lossless(Op::add, position, b.like(position, i * spacing));
    };
    b.exit_if(b.less_equal(end, at(depth - 1)), self);
    for (int i = 0; i < depth; ++i) visit(at(i));
    b.store(next, b.lossless(Op::add, position, step));
  });
  b.stride(b.load(next), end, b.like(first, spacing), visit);
}

Surroundings take_apart(Kernel& kernel) {
  const Region body = std::exchange(kernel.function.body, {});
  const auto loop = std::find(body.begin(), body.end(), kernel.loop);
  return {{body.begin(), loop}, {loop + 1, body.end()}};
}

}  // namespace treadle::passes
