#include "passes/counters.hpp"

#include <algorithm>

#include "ir/traverse.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

/// Whether `store`, a statement of `loop`, steps an integer that nothing else there changes.
bool is_counter_step(const Function& function, const Node& loop, const Node& store) {
  if (store.op != Op::store || function[store.operands[0]].op != Op::variable) return false;
  const Id variable = store.operands[0];
  const Node& sum = function[store.operands[1]];
  const auto is_old_value = [&](Id id) {
    return function[id].op == Op::load && function[id].operands[0] == variable;
  };
  return (sum.op == Op::add || sum.op == Op::subtract) && is_integer(sum.type) &&
         std::ranges::any_of(sum.operands, is_old_value) &&
         !contains(function, loop.body, [&](const Node& node) {
           return &node == &function[variable] ||
                  (&node != &store && node.op != Op::load && node.is_access() &&
                   node.operands[0] == variable);
         });
}

/// `before` has the statements that precede the loop, and gains the twins.
void twin_in(Function& function, Node& loop, Region& before) {
  Region body;
  Builder b(function, body);
  for (const Id id : loop.body) {
    b.place(id);
    const Node& store = function[id];
    if (!is_counter_step(function, loop, store)) continue;
    const Id variable = store.operands[0];
    // A twin that starts from the first value itself can be one scalar for all the lanes.
    const bool is_fresh = std::ranges::count(before, variable) > 0 &&
                          !written_in(function, before).contains(variable);
    b.where = store.where;
    Id twin = Id::none;
    b.inside(before, [&] {
      twin = b.variable(is_fresh ? function[variable].operands[0] : b.load(variable),
                        function[variable].name);
    });
    walk(function, loop.body, [&](Id read, const Node& node) {
      if (node.op == Op::load && node.operands[0] == variable) function[read].operands[0] = twin;
    });
    b.store(twin, store.operands[1]);
  }
  loop.body = std::move(body);
}

void visit(Function& function, Region& region) {
  Region rebuilt;
  for (const Id id : region) {
    Node& node = function[id];
    visit(function, node.body);
    visit(function, node.otherwise);
    if (node.op == Op::loop) twin_in(function, node, rebuilt);
    rebuilt.push_back(id);
  }
  region = std::move(rebuilt);
}

}  // namespace

void twin_counters(Function& function, Id parallel_loop) {
  visit(function, function[parallel_loop].body);
}

}  // namespace treadle::passes
