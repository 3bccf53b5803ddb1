#include "passes/memory.hpp"

#include <algorithm>
#include <utility>

#include "analysis/access.hpp"
#include "base/buffer.hpp"
#include "ir/traverse.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

constexpr std::int64_t max_stack_elements = 256;

/// For each array that `region` itself declares, the statements of that region that use it.
std::map<Id, Ids> users_of_arrays(const Function& function, const Region& region) {
  std::map<Id, Ids> users;
  for (const Id statement : region) {
    if (function[statement].op == Op::array) users[statement];
    if (users.empty()) continue;
    walk(function, {statement}, [&](Id, const Node& node) {
      for (const Id operand : node.operands) {
        const auto found = users.find(operand);
        if (found == users.end()) continue;
        if (found->second.empty() || found->second.back() != statement) {
          found->second.push_back(statement);
        }
      }
    });
  }
  return users;
}

void each_region(Function& function, Region& region, const std::function<void(Region&)>& visit) {
  visit(region);
  for (const Id id : region) {
    if (function[id].effect() != Effect::controls) continue;
    each_region(function, function[id].body, visit);
    each_region(function, function[id].otherwise, visit);
  }
}

bool moves_arrays(const Node& node) {
  return node.op == Op::launch || node.op == Op::copy || node.op == Op::swap ||
         node.op == Op::foreign || (node.op == Op::array && !node.is_private);
}

/// A loop that moves no array asks for them all before it starts.
void acquire_arrays(Function& function, Region& region) {
  const auto is_managed = [&](const Node& access) {
    if (!access.is_access()) return false;
    const Node& storage = function[access.operands[0]];
    return storage.is_array() && storage.op != Op::table && !storage.is_private;
  };
  Builder b(function, region);
  const auto acquire = [&](Ids operands, bool writes) {
    b.append({.op = Op::acquire,
              .operands = std::move(operands),
              .number = static_cast<Bits>(writes ? Use::modify : Use::read)});
  };
  for (const Id id : std::exchange(region, {})) {
    Node& node = function[id];
    b.where = node.where;
    if (is_managed(node)) {
      acquire(node.op == Op::load ? node.operands : Ids{node.operands[0]}, node.op != Op::load);
    } else if (node.is_loop() && !contains(function, node.body, moves_arrays)) {
      std::map<Id, bool> writes;
      walk(function, node.body, [&](Id, const Node& inner) {
        if (is_managed(inner)) writes[inner.operands[0]] |= inner.op != Op::load;
      });
      for (const auto& entry : writes) acquire({entry.first}, entry.second);
    } else {
      acquire_arrays(function, node.body);
      acquire_arrays(function, node.otherwise);
    }
    b.place(id);
  }
}

}  // namespace

void avoid_fills_and_copies(Function& function) {
  each_region(function, function.body, [&](Region& region) {
    const std::map<Id, Ids> users = users_of_arrays(function, region);
    for (const auto& [array, statements] : users) {
      function[array].is_undefined |=
          !statements.empty() && analysis::overwrites(function, statements.front(), array);
    }
    for (const auto& [array, statements] : users) {
      if (statements.empty()) continue;
      Node& last = function[statements.back()];
      if (last.op == Op::copy && last.operands[1] == array) last.number = 1;
    }
  });
}

void flatten_arrays(Function& function) {
  std::map<Id, Ids> shapes;
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    if (node.is_array()) {
      shapes[id] = node.operands;
      node.operands = {b.product(shapes[id])};
    }
    if (!node.is_access()) return id;
    const Node& array = function[node.operands[0]];
    if (array.is_array() && node.subscripts().empty()) node.operands.push_back(b.i64(0));
    if (node.subscripts().size() < 2) return id;
    const Ids& shape = array.op == Op::table ? array.operands : shapes[node.operands[0]];
    Id position = node.subscripts()[0];
    for (std::size_t axis = 1; axis < shape.size(); ++axis) {
      const Id rows = b.lossless(Op::multiply, position, shape[axis]);
      if (b[rows].is_lossless && rows != position && rows != shape[axis])
        function[rows].is_generated = true;
      position = b.lossless(Op::add, rows, node.subscripts()[axis]);
    }
    node.operands.resize(node.operands.size() - shape.size());
    node.operands.push_back(position);
    return id;
  });
  function.stage = Function::Stage::memory;
}

void place_host_arrays(Function& function) {
  walk(function, function.body, [&](Id id, const Node& node) {
    if (node.op == Op::array) {
      function[id].is_private =
          function.constant_count(id).value_or(INT64_MAX) <= max_stack_elements;
    }
    if (node.is_access()) return;
    for (const Id operand : node.operands) function[operand].is_private = false;
  });
  acquire_arrays(function, function.body);
  each_region(function, function.body, [&](Region& region) {
    std::multimap<Id, Id> last_users;
    for (const auto& [array, statements] : users_of_arrays(function, region)) {
      if (!function[array].is_private && !statements.empty()) {
        last_users.emplace(statements.back(), array);
      }
    }
    Builder b(function, region);
    for (const Id id : std::exchange(region, {})) {
      b.place(id);
      for (auto [use, end] = last_users.equal_range(id); use != end; ++use) {
        b.append({.op = Op::release, .operands = {use->second}});
      }
    }
  });
}

}  // namespace treadle::passes
