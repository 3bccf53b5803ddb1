#include "ir/traverse.hpp"

#include <algorithm>
#include <utility>

namespace treadle::ir {
namespace {

void rewrite_region(Function& function, Region& region, const Rule& rule, SideTable<Id>& replaced) {
  const auto replace_operands = [&](Node& node) {
    for (Id& operand : node.operands) {
      if (replaced[operand] != Id::none) operand = replaced[operand];
    }
  };
  Builder builder(function, region);
  for (const Id id : std::exchange(region, {})) {
    Node& node = function[id];
    replace_operands(node);
    rewrite_region(function, node.body, rule, replaced);
    rewrite_region(function, node.otherwise, rule, replaced);
    builder.where = node.where;
    builder.is_fast = node.is_fast;
    const Id outcome = rule(builder, id, node);
    if (outcome == id) {
      builder.place(id);
    } else if (outcome != Id::none) {
      replaced[id] = outcome;
      Node& successor = function[outcome];
      if (successor.name.empty() && successor.op != Op::constant) successor.name = node.name;
    }
  }
}

}  // namespace

void walk(const Function& function, const Region& region,
          const std::function<void(Id, const Node&)>& visit) {
  for (const Id id : region) {
    const Node& node = function[id];
    visit(id, node);
    if (node.effect() != Effect::controls) continue;
    walk(function, node.body, visit);
    walk(function, node.otherwise, visit);
  }
}

bool contains(const Function& function, const Region& region,
              const std::function<bool(const Node&)>& matches) {
  return std::any_of(region.begin(), region.end(), [&](Id id) {
    const Node& node = function[id];
    return matches(node) || contains(function, node.body, matches) ||
           contains(function, node.otherwise, matches);
  });
}

std::set<Id> nodes_in(const Function& function, const Region& region) {
  std::set<Id> nodes;
  walk(function, region, [&](Id id, const Node&) { nodes.insert(id); });
  return nodes;
}

std::set<Id> written_in(const Function& function, const Region& region) {
  std::set<Id> written;
  walk(function, region, [&](Id, const Node& node) {
    if (node.effect() == Effect::writes || node.op == Op::prefix || node.is_atomic() ||
        node.op == Op::scatter_atomic) {
      written.insert(node.operands[0]);
    }
    if (node.op == Op::swap) written.insert(node.operands[1]);
    if (node.op != Op::launch && node.op != Op::foreign) return;
    for (const Id argument : node.operands) {
      if (function[argument].is_array()) written.insert(argument);
    }
  });
  return written;
}

SideTable<int> count_uses(const Function& function) {
  SideTable<int> uses;
  walk(function, function.body, [&](Id, const Node& node) {
    for (const Id operand : node.operands) ++uses[operand];
    if (node.op == Op::exit) ++uses[node.target()];
  });
  return uses;
}

bool always_exits(const Function& function, const Region& region) {
  if (region.empty()) return false;
  const Node& last = function[region.back()];
  return last.op == Op::exit || (last.op == Op::branch && always_exits(function, last.body) &&
                                 always_exits(function, last.otherwise));
}

void clone(Builder& builder, const Function& source, std::span<const Id> nodes,
           Substitution& copies) {
  const auto copy_of = [&](Id id) {
    if (const auto found = copies.find(id); found != copies.end()) return found->second;
    return source[id].op == Op::constant ? builder.constant(source[id].type, source[id].number)
                                         : id;
  };
  for (const Id id : nodes) {
    Node node = source[id];
    const Region body = std::exchange(node.body, {});
    const Region otherwise = std::exchange(node.otherwise, {});
    for (Id& operand : node.operands) operand = copy_of(operand);
    if (node.op == Op::exit) node.number = static_cast<Bits>(copy_of(node.target()));
    const Id copy = copies[id] = builder.append(std::move(node));
    builder.inside(builder.function[copy].body, [&] { clone(builder, source, body, copies); });
    builder.inside(builder.function[copy].otherwise,
                   [&] { clone(builder, source, otherwise, copies); });
  }
}

void rewrite(Function& function, const Rule& rule) { rewrite(function, function.body, rule); }

void rewrite(Function& function, Region& region, const Rule& rule) {
  SideTable<Id> replaced;
  rewrite_region(function, region, rule, replaced);
}

}  // namespace treadle::ir
