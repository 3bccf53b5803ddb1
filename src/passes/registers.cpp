#include "passes/registers.hpp"

#include <algorithm>

#include "analysis/cost.hpp"
#include "ir/traverse.hpp"
#include "passes/levels.hpp"
#include "passes/team_arrays.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

constexpr std::int64_t max_split_elements = 128;
constexpr std::int64_t max_chosen_elements = 8;
// Limits on the nodes of a loop once it is unrolled.
constexpr std::int64_t tiny_loop = 48;
constexpr std::int64_t short_loop = 112;
constexpr std::int64_t register_loop = 2048;
constexpr std::int64_t pinned_loop = 65536;

bool is_small_array(const Function& function, Id id) {
  const std::int64_t count = function.constant_count(id).value_or(0);
  return function[id].op == Op::array && count > 0 && count <= max_split_elements;
}

/// Whether a subscript of one of `arrays` is worked out from the loop's index.
bool indexes(const Function& function, const Node& loop, const std::set<Id>& arrays) {
  std::set<Id> derived{loop.body[0]};
  bool does = false;
  walk(function, loop.body, [&](Id id, const Node& node) {
    const auto uses_index = [&](std::span<const Id> values) {
      return std::any_of(values.begin(), values.end(), [&](Id v) { return derived.contains(v); });
    };
    if ((node.effect() == Effect::pure || node.op == Op::index) && uses_index(node.operands)) {
      derived.insert(id);
    }
    does = does ||
           (node.is_access() && arrays.contains(node.operands[0]) && uses_index(node.subscripts()));
  });
  return does;
}

/// The arrays of kernels that could live in registers, if their subscripts were constants.
std::set<Id> register_candidates(const Function& function, SideTable<Levels>& levels) {
  std::set<Id> arrays;
  walk(function, function.body, [&](Id id, const Node& node) {
    if (levels[id].kernel != Id::none && is_small_array(function, id)) arrays.insert(id);
    if (node.is_access() && levels[id].nearest() != levels[node.operands[0]].nearest())
      arrays.erase(node.operands[0]);
  });
  for (const auto& entry : find_owned_arrays(function)) arrays.insert(entry.first);
  return arrays;
}

/// The row-major position of an access with constant subscripts; -1 if it is out of bounds.
std::optional<std::int64_t> constant_position(const Function& function, const Node& access) {
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < access.subscripts().size(); ++axis) {
    const auto index = function.integer(access.subscripts()[axis]);
    const std::int64_t extent = *function.integer(function[access.operands[0]].operands[axis]);
    if (!index) return std::nullopt;
    if (*index < 0 || *index >= extent) return -1;
    position = position * extent + *index;
  }
  return position;
}

Id access_variables(Builder& b, const Node& access, const Ids& variables) {
  if (const auto position = constant_position(b.function, access)) {
    // An access that is out of bounds stands after a check that always fails.
    if (*position < 0) return access.has_value() ? b.constant(access.type, 0) : Id::none;
    const Id variable = variables[*position];
    Node direct = access;
    direct.operands.resize(access.operands.size() - access.subscripts().size());
    direct.operands[0] = variable;
    return b.append(std::move(direct));
  }
  const Id position =
      b.convert(Scalar::i32, b.linearise(access.subscripts(), b[access.operands[0]].operands));
  Id loaded = Id::none;
  for (std::int64_t i = 0; i < std::ssize(variables); ++i) {
    const Id is_here = b.equal(position, b.like(position, i));
    const Id old = b.load(variables[i]);
    if (access.op == Op::load) {
      loaded = i == 0 ? old : b.select(is_here, old, loaded);
    } else {
      b.store(variables[i], b.select(is_here, access.operands[1], old));
    }
  }
  return loaded;
}

}  // namespace

bool unroll_loops(Function& function) {
  SideTable<Levels> levels = levels_of(function);
  const std::set<Id> candidates = register_candidates(function, levels);
  bool has_unrolled = false;
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    if (node.op != Op::counted) return id;
    const Id index = node.body[0];
    const auto rounds = analysis::constant_rounds(function, index);
    if (!rounds) return id;
    if (levels[id].kernel == Id::none && has_parallel(function, node.body)) return id;
    const std::int64_t size = std::ssize(nodes_in(function, node.body));
    const std::int64_t limit = node.pins.unroll                                ? pinned_loop
                               : indexes(function, node, candidates)           ? register_loop
                               : levels[id].kernel != Id::none && *rounds <= 8 ? short_loop
                                                                               : tiny_loop;
    if (*rounds > std::max<std::int64_t>(limit / size, 1)) {
      if (!node.pins.unroll) return id;
      throw Diagnostic("too-large", node.where,
                       "unrolled, this loop would have over 65536 operations", "remove `@unroll`");
    }
    b.is_fast = false;
    b.scope(Op::block, [&](Id block) {
      const Id begin = function[index].operands[0];
      for (std::int64_t round = 0; round < *rounds; ++round) {
        Substitution copies{{id, block}, {index, b.add(begin, b.like(begin, round))}};
        clone(b, function, node.statements(), copies);
      }
    });
    has_unrolled = true;
    return Id::none;
  });
  return has_unrolled;
}

bool split_small_arrays(Function& function) {
  SideTable<Levels> levels = levels_of(function);
  std::map<Id, Ids> variables;
  walk(function, function.body, [&](Id id, const Node& node) {
    if (is_small_array(function, id)) variables[id];
    for (const Id array : node.operands) {
      if (!variables.contains(array)) continue;
      const bool is_own = levels[id].nearest() == levels[array].nearest();
      const bool can_choose = is_own && levels[id].kernel != Id::none &&
                              *function.constant_count(array) <= max_chosen_elements;
      const bool can_split = node.is_access() &&
                             (is_own || (node.op != Op::store && !node.is_atomic())) &&
                             (can_choose || constant_position(function, node));
      if (!can_split) variables.erase(array);
    }
  });
  if (variables.empty()) return false;
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    if (node.is_access() && variables.contains(node.operands[0])) {
      return access_variables(b, node, variables[node.operands[0]]);
    }
    if (!variables.contains(id)) return id;
    for (std::int64_t i = 0; i < *function.constant_count(id); ++i) {
      variables[id].push_back(b.variable(b.constant(node.type, 0), node.name + std::to_string(i)));
    }
    return Id::none;
  });
  return true;
}

}  // namespace treadle::passes
