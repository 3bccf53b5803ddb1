#include "passes/team_arrays.hpp"

#include <algorithm>
#include <utility>

#include "ir/traverse.hpp"
#include "passes/levels.hpp"

namespace treadle::passes {
namespace {

using namespace ir;
using Axes = std::vector<std::size_t>;

constexpr std::int64_t max_own_elements = 128;
/// Each of a thread's iterations has code of its own, to name its registers.
constexpr std::int64_t max_iterations_a_thread = 16;

/// The storage that is declared between two levels.
std::set<Id> team_storage(const Function& function, SideTable<Levels>& levels) {
  std::set<Id> teams;
  walk(function, function.body, [&](Id id, const Node& node) {
    if (node.op == Op::parallel) teams.insert(levels[id].kernel);
  });
  teams.erase(Id::none);
  std::set<Id> storage;
  walk(function, function.body, [&](Id id, const Node& node) {
    const bool is_storage = node.op == Op::array || node.op == Op::variable;
    if (is_storage && teams.contains(levels[id].nearest())) storage.insert(id);
  });
  return storage;
}

/// The axes that the indices of `loop` run over, whole; empty if one of them does not.
Axes own_axes(const Function& function, const Node& loop, const Node& access) {
  const Ids& shape = function[access.operands[0]].operands;
  const auto subscripts = access.subscripts();
  Axes axes;
  for (const Id index : loop.indices()) {
    const auto found = std::find_if(subscripts.begin(), subscripts.end(), [&](Id id) {
      return id == index || (function[id].op == Op::convert && function[id].operands[0] == index);
    });
    if (found == subscripts.end()) return {};
    axes.push_back(found - subscripts.begin());
    const Ids& bounds = function[index].operands;
    if (function.integer(bounds[0]) != 0 ||
        function.integer(bounds[1]) != function.integer(shape[axes.back()])) {
      return {};
    }
  }
  return axes;
}

Ids along(std::span<const Id> values, const Axes& axes) {
  Ids chosen;
  for (const std::size_t axis : axes) chosen.push_back(values[axis]);
  return chosen;
}

Ids across(std::span<const Id> values, const Axes& axes) {
  Ids others;
  for (std::size_t axis = 0; axis < values.size(); ++axis) {
    if (std::count(axes.begin(), axes.end(), axis) == 0) others.push_back(values[axis]);
  }
  return others;
}

std::int64_t count_of(const Function& function, const Ids& extents) {
  std::int64_t count = 1;
  for (const Id extent : extents) count *= *function.integer(extent);
  return count;
}

void set_subscripts(Node& access, const Ids& subscripts) {
  access.operands.resize(access.operands.size() - access.subscripts().size());
  access.operands.insert(access.operands.end(), subscripts.begin(), subscripts.end());
}

/// Every thread has a copy of a variable, so one that a single thread assigns must be in memory.
void share_assigned_variables(Function& function) {
  SideTable<Levels> levels = levels_of(function);
  const std::set<Id> storage = team_storage(function, levels);
  Substitution cells;
  walk(function, function.body, [&](Id id, const Node& node) {
    if ((node.op == Op::store || node.is_atomic()) && levels[id].inner != Id::none &&
        node.subscripts().empty() && storage.contains(node.operands[0])) {
      cells[node.operands[0]];
    }
  });
  // A prefix sum stays on its variable, so the array is updated around its loop.
  std::map<Id, Substitution> stand_ins;
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    if (cells.contains(id)) {
      cells[id] = b.append({.op = Op::array,
                            .type = node.type,
                            .operands = {b.i64(1)},
                            .is_undefined = true,
                            .name = node.name});
      b.store_at(cells[id], node.operands[0], b.i64(0));
    } else if (stand_ins.contains(id)) {
      for (const auto& [variable, cell] : stand_ins[id])
        b.store(variable, b.load_at(cell, b.i64(0)));
      b.place(id);
      for (const auto& [variable, cell] : stand_ins[id])
        b.store_at(cell, b.load(variable), b.i64(0));
      return Id::none;
    } else if (node.is_access() && cells.contains(node.operands[0])) {
      const Id cell = cells[node.operands[0]];
      if (node.op == Op::prefix || node.op == Op::update) {
        stand_ins[levels[id].inner][node.operands[0]] = cell;
        return id;
      }
      node.operands[0] = cell;
      node.operands.push_back(b.i64(0));
    }
    return id;
  });
}

/// Whether each thread can hold its parts of `array` in registers, which have no run-time index.
bool fits_registers(const Function& function, Id array, const Axes& axes, const Node& kernel) {
  const Ids& shape = function[array].operands;
  const std::int64_t rounds =
      (count_of(function, along(shape, axes)) + kernel.pins.team - 1) / kernel.pins.team;
  const auto has_varying_part = [&](const Node& node) {
    if (!node.is_access() || node.operands[0] != array) return false;
    const Ids part = across(node.subscripts(), axes);
    return !std::all_of(part.begin(), part.end(), [&](Id id) { return function.integer(id); });
  };
  return rounds <= max_iterations_a_thread &&
         rounds * count_of(function, across(shape, axes)) <= max_own_elements &&
         !contains(function, kernel.body, has_varying_part);
}

}  // namespace

OwnedArrays find_owned_arrays(const Function& function) {
  SideTable<Levels> levels = levels_of(function);
  std::set<Id> candidates = team_storage(function, levels);
  std::erase_if(candidates, [&](Id id) {
    return !function[id].is_array() || function.constant_count(id).value_or(0) == 0;
  });
  OwnedArrays owned;
  walk(function, function.body, [&](Id id, const Node& node) {
    if (!node.is_access() || !candidates.contains(node.operands[0])) return;
    const Id array = node.operands[0];
    const bool is_plain = node.op == Op::load || node.op == Op::store;
    const Axes axes = is_plain && levels[id].inner != Id::none
                          ? own_axes(function, function[levels[id].inner], node)
                          : Axes();
    if (axes.empty() || owned.try_emplace(array, axes).first->second != axes ||
        count_of(function, across(function[array].operands, axes)) > max_own_elements) {
      candidates.erase(array);
      owned.erase(array);
    }
  });
  return owned;
}

void arrange_team_arrays(Function& function, const Target& target) {
  share_assigned_variables(function);
  SideTable<Levels> levels = levels_of(function);
  const std::set<Id> storage = team_storage(function, levels);
  OwnedArrays owned = find_owned_arrays(function);
  std::erase_if(owned, [&](const auto& entry) {
    return target.has_groups() && !fits_registers(function, entry.first, entry.second,
                                                  function[levels[entry.first].kernel]);
  });
  const auto own_last = [&](std::span<const Id> values, const Axes& axes) {
    Ids all = across(values, axes);
    for (const Id value : target.has_groups() ? Ids() : along(values, axes)) all.push_back(value);
    return all;
  };
  std::map<Id, Ids> parts;
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    if (node.is_access() && owned.contains(node.operands[0])) {
      const Ids subscripts = own_last(node.subscripts(), owned[node.operands[0]]);
      set_subscripts(node, target.has_groups()
                               ? Ids{b.linearise(subscripts, parts[node.operands[0]])}
                               : subscripts);
    }
    if (node.op != Op::array || !storage.contains(id)) return id;
    if (owned.contains(id)) {
      node.is_private = target.has_groups();
      node.number = count_of(function, along(node.operands, owned[id]));
      parts[id] = own_last(node.operands, owned[id]);
      node.operands = node.is_private ? Ids{b.product(parts[id])} : parts[id];
    }
    if (std::exchange(node.is_undefined, true)) return id;
    b.place(id);
    const Id zero = b.constant(node.type, 0);
    b.over(node.is_private ? Ids{b.i64(static_cast<std::int64_t>(node.number))} : node.operands,
           [&](const Ids& at) {
             if (!node.is_private) return static_cast<void>(b.store(id, zero, at));
             for (std::int64_t i = 0; i < *function.constant_count(id); ++i)
               b.store_at(id, zero, b.i64(i));
           });
    return Id::none;
  });
}

}  // namespace treadle::passes
