#include "analysis/cost.hpp"

#include <algorithm>

#include "ir/traverse.hpp"

namespace treadle::analysis {
namespace {

using ir::Id;
using ir::Node;
using ir::Op;

constexpr std::int64_t guessed_rounds = 16;

double own_cost(const ir::Function& function, const Node& node) {
  if (node.is_access()) {
    return !function[node.operands[0]].is_array() ? 0.5 : node.op >= Op::update ? 16 : 3;
  }
  switch (node.op) {
    case Op::divide:
    case Op::remainder:
    case Op::sqrt: return 6;
    case Op::print: return 100;
    case Op::index:
    case Op::bitcast:
    case Op::block: return 0;
    default: return 1;
  }
}

}  // namespace

double expected_rounds(const ir::Function& function, const Node& node) {
  double rounds = node.op == Op::loop ? guessed_rounds : 1;
  for (const Id index : node.indices()) {
    rounds *= static_cast<double>(constant_rounds(function, index).value_or(guessed_rounds));
  }
  return rounds;
}

double cost_of(const ir::Function& function, std::span<const Id> nodes) {
  double total = 0;
  for (const Id id : nodes) {
    const Node& node = function[id];
    total += own_cost(function, node) +
             expected_rounds(function, node) * cost_of(function, node.body) +
             cost_of(function, node.otherwise);
  }
  return std::min(total, 1e18);
}

std::optional<std::int64_t> constant_rounds(const ir::Function& function, Id index) {
  const auto begin = function.integer(function[index].operands[0]);
  const auto end = function.integer(function[index].operands[1]);
  std::int64_t rounds = 0;
  if (!begin || !end || __builtin_sub_overflow(*end, *begin, &rounds)) return std::nullopt;
  return std::max<std::int64_t>(rounds, 0);
}

bool has_unknown_rounds(const ir::Function& function, const ir::Region& region) {
  return ir::contains(function, region, [&](const Node& node) {
    return node.op == Op::loop ||
           std::any_of(node.indices().begin(), node.indices().end(),
                       [&](Id index) { return !constant_rounds(function, index); });
  });
}

}  // namespace treadle::analysis
