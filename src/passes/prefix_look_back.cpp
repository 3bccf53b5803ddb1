#include "passes/prefix_look_back.hpp"

#include <algorithm>

#include "ir/traverse.hpp"

namespace treadle::passes {

using namespace ir;

bool can_look_back(const Function& function, Id loop, const std::set<Id>& shared, int warp) {
  const Node& node = function[loop];
  const auto is_inner_loop = [](const Node& inner) {
    return inner.op == Op::parallel && !inner.pins.serial;
  };
  // Without an inner loop, `@team` only sizes groups whose threads each have an iteration.
  if (node.number != 1 || node.pins.team < warp || node.pins.lanes ||
      !contains(function, node.body, is_inner_loop)) {
    return false;
  }
  return std::ranges::all_of(shared, [&](Id storage) {
    const auto is_use = [&](Id id) {
      return function[id].op == Op::prefix && function[id].operands[0] == storage;
    };
    return !function[storage].is_array() && std::ranges::count_if(node.body, is_use) == 1 &&
           std::ranges::count_if(nodes_in(function, node.body), is_use) == 1;
  });
}

void place_with_look_back(Builder& b, Id loop, const std::set<Id>& shared) {
  Function& function = b.function;
  const Id index = function[loop].body[0];
  const Id begin = b.convert(Scalar::i64, function[index].operands[0]);
  const Id end = b.convert(Scalar::i64, function[index].operands[1]);
  const Id count = b.max(b.subtract(end, begin), b.i64(0));
  struct Sum {
    Id first;
    Id board;
    Id gain;  ///< of the whole loop
  };
  std::map<Id, Sum> sums;
  for (const Id storage : shared) {
    const auto zeros = [&](Scalar type, Id length) {
      return b.append(
          {.op = Op::array, .type = type, .operands = {length}, .name = b[storage].name});
    };
    const Scalar type = b.type_of(storage);
    const Scalar wrapping = is_float(type) ? type : integer_type(width_of(type), false);
    sums[storage] = {b.load(storage), zeros(wrapping, b.multiply(b.add(count, b.i64(1)), b.i64(2))),
                     zeros(type, b.i64(1))};
  }
  rewrite(function, function[loop].body, [&](Builder& inner, Id id, Node& node) {
    if (node.op != Op::prefix || !sums.contains(node.operands[0])) return id;
    const Sum& sum = sums[node.operands[0]];
    const Id ordinal =
        inner.add(inner.subtract(inner.convert(Scalar::i64, index), begin), b.i64(1));
    const Scalar posted = b.type_of(sum.board);
    const Id found = inner.append({.op = Op::atomic,
                                   .type = posted,
                                   .operands = {sum.board, inner.convert(posted, node.operands[1]),
                                                inner.multiply(ordinal, b.i64(2))},
                                   .combine = Op::prefix});
    const Id before = inner.convert(node.type, found);
    inner.branch(inner.equal(ordinal, count),
                 [&] { inner.store_at(sum.gain, inner.add(before, node.operands[1]), b.i64(0)); });
    return inner.add(sum.first, before);
  });
  b.place(loop);
  for (const auto& [storage, sum] : sums)
    b.store(storage, b.add(sum.first, b.load_at(sum.gain, b.i64(0))));
}

Id find_board(const Function& function, const Region& region) {
  Id board = Id::none;
  walk(function, region, [&](Id, const Node& node) {
    if (board == Id::none && node.is_look_back()) board = node.operands[0];
  });
  return board;
}

}  // namespace treadle::passes
