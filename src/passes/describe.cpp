#include "passes/describe.hpp"

#include <algorithm>
#include <utility>

#include "analysis/cost.hpp"
#include "ir/traverse.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

Combine combine_of(Op op) {
  switch (op) {
    case Op::multiply: return Combine::multiply;
    case Op::min: return Combine::min;
    case Op::max: return Combine::max;
    case Op::bit_and: return Combine::bit_and;
    case Op::bit_or: return Combine::bit_or;
    case Op::bit_xor: return Combine::bit_xor;
    default: return Combine::add;
  }
}

void describe_accumulations(Kernel& kernel, const Region& region, int depth) {
  for (const Id id : region) {
    const Node& node = kernel.function[id];
    describe_accumulations(kernel, node.body, depth + (node.is_loop() ? 1 : 0));
    describe_accumulations(kernel, node.otherwise, depth);
    if (node.op != Op::update || node.is_team_wide || !kernel.function[node.operands[0]].is_array())
      continue;
    KernelArgument& array = kernel.descriptor.arguments[kernel.function[node.operands[0]].number];
    array.combine = combine_of(node.combine);
    array.identity = identity(node.combine, node.type);
    array.loop_depth = std::max(array.loop_depth, depth);
  }
}

void find_small_arguments(Kernel& kernel) {
  const Function& function = kernel.function;
  Ids pending;
  walk(function, function.body, [&](Id, const Node& node) {
    if (node.is_access())
      pending.insert(pending.end(), node.subscripts().begin(), node.subscripts().end());
    if (node.op == Op::index || node.op == Op::in_range || node.op == Op::array_parameter) {
      pending.insert(pending.end(), node.operands.begin(), node.operands.end());
    }
  });
  SideTable<bool> is_seen;
  const auto follow = [&] {
    while (!pending.empty()) {
      const Id id = pending.back();
      const Node& node = function[id];
      pending.pop_back();
      if (std::exchange(is_seen[id], true) || !is_signed(node.type)) continue;
      if (node.op == Op::parameter) kernel.descriptor.arguments[node.number].is_small = true;
      // A remainder or a mask is how a hash, which is rarely small, becomes an index.
      if (node.op == Op::remainder) pending.push_back(node.operands[1]);
      if (is_arithmetic(node.op) && node.op != Op::remainder && node.op != Op::bit_and) {
        pending.insert(pending.end(), node.operands.begin(), node.operands.end());
      }
    }
  };
  follow();
  // So are the sizes that they, or narrower integers, are compared with.
  walk(function, function.body, [&](Id, const Node& node) {
    if (info(node.op).typing != Typing::compares) return;
    for (const std::size_t side : {0, 1}) {
      const Node& other = function[node.operands[1 - side]];
      if (is_seen[node.operands[1 - side]] || other.op == Op::convert) {
        pending.push_back(node.operands[side]);
      }
    }
  });
  follow();
}

}  // namespace

void describe(Kernel& kernel) {
  const Function& function = kernel.function;
  const Node& loop = function[kernel.loop];
  KernelDescriptor& descriptor = kernel.descriptor;
  descriptor.place = loop.where.place();
  descriptor.cost = analysis::cost_of(function, loop.body);
  descriptor.is_uneven = analysis::has_unknown_rounds(function, loop.body);
  descriptor.prints =
      contains(function, loop.body, [](const Node& node) { return node.op == Op::print; });
  descriptor.reports_progress = loop.pins.progress;
  describe_accumulations(kernel, function.body, 0);
  find_small_arguments(kernel);
}

}  // namespace treadle::passes
