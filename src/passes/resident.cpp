#include "passes/resident.hpp"

#include <algorithm>
#include <utility>

#include "ir/traverse.hpp"
#include "passes/levels.hpp"
#include "passes/sides.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

constexpr int smallest_group = 32;

/// Whether the host's `statement` can run ahead of the device's `earlier` ones.
bool can_pass(const Function& function, const Node& statement, const Region& earlier) {
  if (statement.effect() == Effect::pure || is_storage(statement)) return true;
  if (!statement.is_access() && statement.op != Op::check) return false;
  if (statement.is_access() && function[statement.operands[0]].is_array()) return false;
  const auto is_declared = std::count(earlier.begin(), earlier.end(), statement.operands[0]) > 0;
  return !is_declared && !contains(function, earlier, [&](const Node& node) {
    return statement.op == Op::check
               ? node.op == Op::check
               : node.is_access() && node.operands[0] == statement.operands[0];
  });
}

/// Makes one kernel of each run of the device's statements, and lists those kernels.
void gather_runs(Function& function, Region& region, const std::set<Id>& on_device,
                 std::set<Id>& kernels) {
  Builder b(function, region);
  Region run;
  const auto flush = [&] {
    if (run.empty()) return;
    b.where = function[run.back()].where;
    const Id kernel = b.over({b.i64(1)}, [&](const Ids&) {
      for (const Id id : std::exchange(run, {})) b.place(id);
    });
    function[kernel].pins.team = smallest_group;
    kernels.insert(kernel);
  };
  for (const Id id : std::exchange(region, {})) {
    Node& node = function[id];
    if (on_device.contains(id)) {
      run.push_back(id);
      continue;
    }
    if (!can_pass(function, node, run)) flush();
    if (node.op != Op::parallel) {
      gather_runs(function, node.body, on_device, kernels);
      gather_runs(function, node.otherwise, on_device, kernels);
    }
    b.place(id);
  }
  flush();
}

Node cell_like(const Node& node) {
  return {.op = Op::array,
          .type = node.type,
          .is_undefined = true,
          .where = node.where,
          .name = node.name};
}

/// Gives memory to what the new `kernels` share with other code.
void connect(Function& function, const std::set<Id>& kernels) {
  SideTable<Levels> levels = levels_of(function);
  std::set<Id> shared;
  walk(function, function.body, [&](Id id, const Node& node) {
    for (const Id operand : node.operands) {
      const Id home = levels[operand].kernel;
      const bool is_variable = function[operand].op == Op::variable;
      if (home != levels[id].kernel &&
          (kernels.contains(home) ||
           (is_variable && node.op == Op::store && kernels.contains(levels[id].kernel)))) {
        shared.insert(operand);
      }
    }
  });
  Substitution cells;
  const auto redirect = [&](Node& node, Substitution& loaded, Builder& loader) {
    for (Id& operand : node.operands) {
      if (!cells.contains(operand)) continue;
      if (function[operand].op == Op::variable) {
        operand = cells[operand];
      } else {
        if (!loaded.contains(operand)) loaded[operand] = loader.load(cells[operand]);
        operand = loaded[operand];
      }
    }
  };
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    if (levels[id].kernel != Id::none) return id;
    Substitution loaded;
    if (node.op == Op::variable && shared.contains(id)) {
      b.store(cells[id] = b.append(cell_like(node)), node.operands[0]);
      return Id::none;
    }
    if (node.op != Op::parallel) {
      redirect(node, loaded, b);
      return id;
    }
    const Region old = std::exchange(node.body, {});
    Builder inner(function, node.body);
    inner.where = node.where;
    for (const Id statement : old) {
      if (function[statement].op == Op::variable && shared.contains(statement)) {
        cells[statement] = b.append(cell_like(function[statement]));
      }
      walk(function, {statement},
           [&](Id use, const Node&) { redirect(function[use], loaded, inner); });
      if (cells.contains(statement)) {
        inner.store(cells[statement], function[statement].operands[0]);
        continue;
      }
      inner.place(statement);
      if (!shared.contains(statement)) continue;
      inner.store(cells[statement] = b.append(cell_like(function[statement])), statement);
      loaded[statement] = statement;
    }
    return id;
  });
}

}  // namespace

void keep_scalars_on_device(Function& function) {
  std::set<Id> kernels;
  gather_runs(function, function.body, statements_for_device(function), kernels);
  if (!kernels.empty()) connect(function, kernels);
}

}  // namespace treadle::passes
