#include "passes/levels.hpp"

#include <utility>

#include "ir/traverse.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

Levels inside(Levels around, Id id, const Node& node) {
  if (node.op == Op::parallel) (around.kernel == Id::none ? around.kernel : around.inner) = id;
  return around;
}

void keep_two_levels(Function& function, const Region& region, Levels around) {
  for (const Id id : region) {
    Node& node = function[id];
    if (node.op == Op::parallel) {
      if (node.pins.serial) {
        run_in_order(function, id, node.name.empty() ? "it is `@serial`" : node.name);
      } else if (around.inner != Id::none) {
        run_in_order(function, id, "two loops around it have the threads and lanes");
      }
    }
    keep_two_levels(function, node.body, inside(around, id, node));
    keep_two_levels(function, node.otherwise, around);
  }
}

/// Gives the old value.
Id in_order(Builder& b, const Node& node) {
  const Id old = b.load(node.operands[0], node.subscripts());
  const Id next = node.op == Op::atomic_swap_if
                      ? b.select(b.equal(old, node.operands[2]), node.operands[1], old)
                      : b.apply(node.combine, {old, node.operands[1]});
  b.store(node.operands[0], next, node.subscripts());
  return node.op == Op::update ? Id::none : old;
}

}  // namespace

SideTable<Levels> levels_of(const Function& function) {
  SideTable<Levels> levels;
  walk(function, function.body, [&](Id id, const Node& node) {
    const Levels within = inside(levels[id], id, node);
    for (const Region* region : {&node.body, &node.otherwise}) {
      for (const Id inner : *region) levels[inner] = within;
    }
  });
  return levels;
}

bool has_parallel(const Function& function, const Region& region) {
  return contains(function, region, [](const Node& node) { return node.op == Op::parallel; });
}

void run_in_order(Function& function, Id loop, std::string reason) {
  Node& node = function[loop];
  while (node.number > 1) {
    const auto last_index = node.body.begin() + static_cast<std::ptrdiff_t>(--node.number);
    const Id inner = function.add({.op = Op::counted,
                                   .pins = node.pins,
                                   .body = {last_index, node.body.end()},
                                   .where = node.where});
    node.body.erase(last_index, node.body.end());
    node.body.push_back(inner);
  }
  node.op = Op::counted;
  node.name = std::move(reason);
}

void settle_ordered_accesses(Function& function) {
  SideTable<Levels> levels = levels_of(function);
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    if (!node.is_access() || node.op == Op::load || node.op == Op::store) return id;
    const bool is_own = levels[node.operands[0]].nearest() == levels[id].nearest();
    const bool needs_team = node.is_team_wide || node.op == Op::prefix;
    return is_own || (needs_team && levels[id].inner == Id::none) ? in_order(b, node) : id;
  });
}

void choose_levels(Function& function, const std::vector<analysis::Accumulation>& accumulations,
                   const Target& target) {
  std::set<std::pair<Id, Id>> shared;
  for (const auto& accumulation : accumulations) {
    shared.emplace(accumulation.loop, accumulation.storage);
  }
  keep_two_levels(function, function.body, {});
  SideTable<Levels> levels = levels_of(function);
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    const Levels around = levels[id];
    switch (node.op) {
      case Op::is_gpu:  // with a number, it is for `settle_maths`
        return node.number != 0 ? id : b.boolean(target.has_groups() && around.kernel != Id::none);
      case Op::device_lanes: return b.number(node.type, target.has_groups() ? 32 : target.lanes);
      case Op::on_chip_bytes: return b.number(node.type, Target::on_chip_bytes);
      case Op::update:
        if (shared.contains({around.kernel, node.operands[0]})) return id;
        node.is_team_wide = shared.contains({around.inner, node.operands[0]});
        return node.is_team_wide ? id : in_order(b, node);
      default: return id;
    }
  });
  settle_ordered_accesses(function);
}

}  // namespace treadle::passes
