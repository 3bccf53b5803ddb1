#include "passes/barriers.hpp"

#include <algorithm>
#include <utility>

#include "ir/traverse.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

/// For each array that was touched since the last barrier: whether it was written.
using Touches = std::map<Id, bool>;
/// Stands for the log of printed lines, whose order within an outer iteration is kept.
constexpr Id printed_log = Id::none;

void join(Touches& touches, const Touches& more) {
  for (const auto& [array, is_written] : more) touches[array] |= is_written;
}

bool clash(const Touches& earlier, const Touches& later) {
  return std::any_of(later.begin(), later.end(), [&](const auto& touch) {
    const auto found = earlier.find(touch.first);
    return found != earlier.end() && (found->second || touch.second);
  });
}

class Placer {
 public:
  Placer(Function& function, const Lockstep& lockstep) : function_(function), lockstep_(lockstep) {}

  /// Updates `pending` to what it is at the end of `nodes`.
  void region(Region& nodes, Touches& pending) {
    Builder b(function_, nodes);
    for (const Id id : std::exchange(nodes, {})) {
      const Node& node = function_[id];
      const bool is_lockstep = lockstep_.constructs.contains(id);
      const Touches touches = is_lockstep && !node.is_loop() ? Touches() : touches_of(id);
      // Waiting before a loop spares a barrier in each of its rounds.
      if (clash(pending, touches)) {
        b.where = node.where;
        b.append({.op = Op::barrier});
        pending.clear();
      }
      if (is_lockstep) {
        construct(id, pending);
      } else {
        if (node.op == Op::barrier || node.op == Op::barrier_vote) pending.clear();
        join(pending, touches);
        walk(function_, {id}, [&](Id, const Node& inner) {
          if (inner.op == Op::exit) join(at_exit_[inner.target()], pending);
        });
      }
      b.place(id);
    }
  }

 private:
  Touches touches_of(Id statement) const {
    Touches touches;
    walk(function_, {statement}, [&](Id, const Node& node) {
      if (node.op == Op::print) touches[printed_log] = true;
      // The updates that remain are accumulations of the whole kernel, which need no order.
      if (!node.is_access() || node.op == Op::update) return;
      const Node& storage = function_[node.operands[0]];
      if (storage.is_array() && !storage.is_private)
        touches[node.operands[0]] |= node.op != Op::load;
    });
    return touches;
  }

  void construct(Id id, Touches& pending) {
    Node& node = function_[id];
    if (!node.is_loop()) {
      Touches otherwise = pending;
      region(node.body, pending);
      if (node.op == Op::branch) region(node.otherwise, otherwise);
      join(pending, node.op == Op::branch ? otherwise : at_exit_[id]);
      return;
    }
    for (Touches before; true; pending = before) {
      Touches after = before = pending;
      region(node.body, after);
      if (id == lockstep_.outer_loop) {
        std::erase_if(after, [&](const auto& touch) {
          const Node& array = function_[touch.first];
          return array.op != Op::on_chip_array && !array.is_scratch;
        });
      }
      join(before, after);
      if (before == pending) break;
    }
    join(pending, at_exit_[id]);
  }

  Function& function_;
  const Lockstep& lockstep_;
  std::map<Id, Touches> at_exit_;
};

}  // namespace

void place_barriers(Function& function, const Lockstep& lockstep) {
  Touches pending;
  Placer(function, lockstep).region(function.body, pending);
}

}  // namespace treadle::passes
