#include <algorithm>

#include "ir/traverse.hpp"
#include "passes/simplify.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

void sweep(Function& function, Region& region, SideTable<bool>& is_live) {
  std::erase_if(region, [&](Id id) { return !is_live[id]; });
  for (const Id id : region) {
    sweep(function, function[id].body, is_live);
    sweep(function, function[id].otherwise, is_live);
  }
}

}  // namespace

void remove_dead_code(Function& function, bool keep_writes) {
  SideTable<Id> parent;
  SideTable<Ids> writers;
  Ids pending;
  walk(function, function.body, [&](Id id, const Node& node) {
    for (const Id inner : node.body) parent[inner] = id;
    for (const Id inner : node.otherwise) parent[inner] = id;
    if (node.effect() == Effect::writes) {
      const bool is_seen_outside = function[node.operands[0]].op == Op::array_parameter;
      if (keep_writes || is_seen_outside) pending.push_back(id);
      writers[node.operands[0]].push_back(id);
      if (node.op == Op::swap) writers[node.operands[1]].push_back(id);
    }
    // A loop may never end, and that is an effect.
    if (node.effect() == Effect::acts || node.op == Op::loop) pending.push_back(id);
  });
  SideTable<bool> is_live;
  is_live[Id::none] = true;
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    if (is_live[id]) continue;
    is_live[id] = true;
    const Node& node = function[id];
    pending.push_back(parent[id]);
    pending.insert(pending.end(), node.operands.begin(), node.operands.end());
    pending.insert(pending.end(), node.indices().begin(), node.indices().end());
    pending.insert(pending.end(), writers[id].begin(), writers[id].end());
  }
  sweep(function, function.body, is_live);
}

}  // namespace treadle::passes
