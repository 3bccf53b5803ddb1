#include "passes/guests.hpp"

#include <algorithm>

#include "ir/traverse.hpp"
#include "passes/levels.hpp"
#include "passes/team_arrays.hpp"

namespace treadle::passes {

using namespace ir;

void leave_maths_open(Function& function) {
  SideTable<Levels> levels = levels_of(function);
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    if (node.op == Op::branch && b[node.operands[0]].op == Op::is_gpu &&
        levels[id].kernel != Id::none &&
        contains(function, node.body, [](const Node& inner) { return is_rough(inner.op); })) {
      node.operands[0] = b.append({.op = Op::is_gpu, .number = 1});
    }
    return id;
  });
}

void settle_maths(Function& function, const Target& target) {
  SideTable<Levels> levels = levels_of(function);
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    // A loop may have come to run on the host.
    for (Id& operand : node.operands) {
      if (b[operand].op == Op::is_gpu)
        operand = b.boolean(target.has_groups() && levels[id].kernel != Id::none);
    }
    return node.op == Op::is_gpu ? Id::none : id;
  });
}

Guest guest_of(Function function, const Target& target) {
  settle_maths(function, target);
  walk(function, function.body, [&](Id id, const Node& node) {
    if (node.op == Op::parallel && has_parallel(function, node.body))
      function[id].pins.team = std::min(node.pins.team, target.max_team_size);
  });
  arrange_team_arrays(function, target);
  return {target, std::move(function)};
}

}  // namespace treadle::passes
