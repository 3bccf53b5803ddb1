#include "passes/jam.hpp"

#include <algorithm>

namespace treadle::passes {
namespace {

using namespace ir;

/// What may differ among iterations that differ in `indices` alone.
class Differences {
 public:
  Differences(const Function& function, std::span<const Id> statements, std::set<Id> indices)
      : function_(function), values_(std::move(indices)) {
    walk(function, {statements.begin(), statements.end()}, [&](Id id, const Node& node) {
      if (node.op == Op::variable || node.effect() == Effect::acts || has_any(node.operands))
        values_.insert(id);
    });
  }

  bool has(Id value) const { return values_.contains(value); }

  /// Whether all the iterations take one path through the construct itself.
  bool can_share(Id id) const {
    const Node& node = function_[id];
    if (node.op != Op::counted && node.op != Op::branch) return false;
    if (has(node.op == Op::counted ? node.body[0] : node.operands[0])) return false;
    std::set<Id> inside = nodes_in(function_, {id});
    inside.erase(id);
    return !contains(function_, {id}, [&](const Node& inner) {
      return inner.op == Op::exit && !inside.contains(inner.target());
    });
  }

 private:
  bool has_any(const Ids& values) const {
    return std::any_of(values.begin(), values.end(), [&](Id value) { return has(value); });
  }

  const Function& function_;
  std::set<Id> values_;
};

void interleave(Builder& b, std::span<const Id> statements, std::vector<Substitution>& copies,
                const Differences& differences) {
  Function& function = b.function;
  for (const Id id : statements) {
    if (!differences.can_share(id)) {
      // What is the same in every copy and has no effect is needed once.
      const Effect effect = function[id].effect();
      const bool is_common =
          !differences.has(id) &&
          (effect == Effect::pure || effect == Effect::reads || function[id].op == Op::index);
      for (Substitution& copy : copies) {
        if (is_common && &copy != copies.data()) {
          copy[id] = copies[0][id];
        } else {
          clone(b, function, {&id, 1}, copy);
        }
      }
      continue;
    }
    Node shell = function[id];
    shell.body = shell.otherwise = {};
    for (Id& operand : shell.operands) {
      if (copies[0].contains(operand)) operand = copies[0][operand];
    }
    const Id shared = b.append(std::move(shell));
    b.inside(function[shared].body, [&] { interleave(b, function[id].body, copies, differences); });
    b.inside(function[shared].otherwise,
             [&] { interleave(b, function[id].otherwise, copies, differences); });
  }
}

int most_carried(const Function& function, std::span<const Id> statements,
                 const Differences& differences) {
  int most = 0;
  for (const Id id : statements) {
    if (!differences.can_share(id)) continue;
    const Node& node = function[id];
    most = std::max({most, most_carried(function, node.body, differences),
                     most_carried(function, node.otherwise, differences)});
    if (node.op != Op::counted) continue;
    const std::set<Id> inside = nodes_in(function, node.body);
    const std::set<Id> written = written_in(function, node.body);
    most = std::max<int>(most, std::count_if(written.begin(), written.end(), [&](Id storage) {
                           return !function[storage].is_array() && !inside.contains(storage);
                         }));
  }
  return most;
}

}  // namespace

void jam(Builder& builder, std::span<const Id> statements, std::vector<Substitution> copies) {
  std::set<Id> indices;
  for (const auto& [index, value] : copies[0]) {
    if (value != copies.back()[index]) indices.insert(index);
  }
  interleave(builder, statements, copies, Differences(builder.function, statements, indices));
}

int carried_when_jammed(const Function& function, const Node& loop, Id index) {
  const auto needs_order = [&](const Node& node) {
    return node.op == Op::prefix || node.op == Op::print ||
           (node.is_access() && function[node.operands[0]].is_private);
  };
  if (contains(function, loop.body, needs_order)) return 0;
  return most_carried(function, loop.statements(),
                      Differences(function, loop.statements(), {index}));
}

bool shares_packets(const Function& function, const Node& loop, Id index) {
  const Differences rows(function, loop.statements(), {index});
  const Differences columns(function, loop.statements(), {loop.indices().back()});
  bool shares = false;
  walk(function, loop.body, [&](Id inner, const Node& counted) {
    if (counted.op != Op::counted || !rows.can_share(inner)) return;
    walk(function, counted.body, [&](Id id, const Node& node) {
      shares = shares || (node.op == Op::load && columns.has(id) && !rows.has(id));
    });
  });
  return shares;
}

}  // namespace treadle::passes
