#include "analysis/access.hpp"

#include <algorithm>

#include "ir/traverse.hpp"

namespace treadle::analysis {
namespace {

using ir::Id;
using ir::Node;
using ir::Op;

/// Whether the loops from `statement` down reach a store whose subscripts are their indices, each
/// running over its whole axis.
bool stores_everywhere(const ir::Function& function, Id statement, Id array, ir::Ids indices) {
  const Node& node = function[statement];
  if (node.op == Op::store && node.operands[0] == array) {
    const ir::Ids& shape = function[array].operands;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const Id index = node.subscripts()[axis];
      if (std::erase(indices, index) == 0 || function.integer(function[index].operands[0]) != 0 ||
          function[index].operands[1] != shape[axis]) {
        return false;
      }
    }
    return indices.empty();
  }
  if (node.op == Op::branch) {
    const auto fills = [&](const ir::Region& arm) {
      return std::any_of(arm.begin(), arm.end(), [&](Id inner) {
        return stores_everywhere(function, inner, array, indices);
      });
    };
    return fills(node.body) && fills(node.otherwise);
  }
  if (node.op != Op::parallel && node.op != Op::counted) return false;
  indices.insert(indices.end(), node.indices().begin(), node.indices().end());
  return std::any_of(node.body.begin(), node.body.end(),
                     [&](Id inner) { return stores_everywhere(function, inner, array, indices); });
}

}  // namespace

void walk_guarded(const ir::Function& function, const ir::Region& region, Guards& guards,
                  const std::function<void(Id, const Guards&)>& visit) {
  const std::size_t outer = guards.size();
  for (const Id id : region) {
    const Node& node = function[id];
    visit(id, guards);
    if (node.op == Op::index) {
      guards.push_back({id});
    } else if (node.op == Op::check) {
      guards.push_back({node.operands[0]});
    } else if (node.op == Op::branch) {
      guards.push_back({node.operands[0], true});
      walk_guarded(function, node.body, guards, visit);
      guards.back().holds = false;
      walk_guarded(function, node.otherwise, guards, visit);
      guards.back().holds = ir::always_exits(function, node.otherwise);
      if (!guards.back().holds && !ir::always_exits(function, node.body)) guards.pop_back();
    } else {
      walk_guarded(function, node.body, guards, visit);
    }
  }
  guards.resize(outer);
}

std::map<Id, std::vector<Access>> accesses_of(const ir::Function& function, Id loop,
                                              Guards guards) {
  std::map<Id, std::vector<Access>> accesses;
  std::set<Id> declared;
  walk_guarded(function, function[loop].body, guards, [&](Id id, const Guards& known) {
    const Node& node = function[id];
    if (node.effect() == ir::Effect::declares) declared.insert(id);
    if (node.is_access() && !declared.contains(node.operands[0])) {
      const std::size_t count = std::min(known.size(), max_guards);
      accesses[node.operands[0]].push_back(
          {id, {known.end() - static_cast<std::ptrdiff_t>(count), known.end()}});
    }
  });
  return accesses;
}

bool overwrites(const ir::Function& function, Id statement, Id array) {
  const Node& node = function[statement];
  if (node.op == Op::copy) return node.operands[0] == array && node.operands[1] != array;
  if (!stores_everywhere(function, statement, array, {})) return false;
  // An exit is harmless when it leaves a block or loop that holds no store to the array.
  std::set<Id> inside = ir::nodes_in(function, {statement});
  inside.erase(statement);
  return !ir::contains(function, {statement}, [&](const Node& inner) {
    if (inner.op == Op::exit) {
      return !inside.contains(inner.target()) ||
             ir::written_in(function, function[inner.target()].body).contains(array);
    }
    return inner.op != Op::store &&
           std::count(inner.operands.begin(), inner.operands.end(), array) > 0;
  });
}

}  // namespace treadle::analysis
