#include "passes/refill.hpp"

#include <algorithm>
#include <utility>

namespace treadle::passes {
namespace {

using namespace ir;

/// One of the constructs from the parallel loop's body down to the refilled loop.
struct Level {
  Region before;
  Id construct;
  Region after;
  bool is_first_arm;  ///< of a branch: which arm leads on down
};

bool find_levels(const Function& function, std::span<const Id> nodes, Id loop,
                 std::vector<Level>& levels) {
  for (auto at = nodes.begin(); at != nodes.end(); ++at) {
    const Node& node = function[*at];
    const bool is_first_arm = *at == loop || find_levels(function, node.body, loop, levels);
    if (!is_first_arm && !find_levels(function, node.otherwise, loop, levels)) continue;
    levels.insert(levels.begin(), {{nodes.begin(), at}, *at, {at + 1, nodes.end()}, is_first_arm});
    return true;
  }
  return false;
}

/// Gives a counted loop a variable, which is appended to `before`, in place of its index.
void count_by_hand(Function& function, Id loop, Region& before) {
  Node& node = function[loop];
  const Region body = std::exchange(node.body, {});
  Node& index = function[body[0]];
  Builder b(function, before);
  b.where = node.where;
  const Id next = b.variable(index.operands[0], index.name);
  const Id end = index.operands[1];
  node.op = Op::loop;
  index.op = Op::load;
  index.operands = {next};
  b.inside(node.body, [&] {
    b.place(body[0]);
    b.exit_if(b.less_equal(end, body[0]), loop);
    b.store(next, b.add(body[0], b.like(end, 1)));
  });
  node.body.insert(node.body.end(), body.begin() + 1, body.end());
}

class Refiller {
 public:
  Refiller(Builder& builder, const Kernel& kernel, const Space& space, bool hides_idleness)
      : b_(builder), function_(builder.function), space_(space), hides_idleness_(hides_idleness) {
    const Id loop = kernel.schedule.refilled_loop;
    find_levels(function_, function_[kernel.loop].statements(), loop, levels_);
    if (function_[loop].op == Op::counted) count_by_hand(function_, loop, levels_.back().before);
    round_ = std::exchange(function_[loop].body, {});
  }

  void build() {
    declare_carriers();
    idle_ = b_.variable(b_.boolean(true), "idle");
    b_.scope(Op::loop, [&](Id all_rounds) {
      all_rounds_ = all_rounds;
      b_.scope(Op::block, [&](Id this_round) {
        this_round_ = this_round;
        descend(0);
        b_.store(idle_, b_.boolean(true));
      });
    });
  }

 private:
  /// What the set-up hands on must last from round to round, so it goes in variables.
  void declare_carriers() {
    std::set<Id> used_later;
    const auto note_uses = [&](Id, const Node& node) {
      used_later.insert(node.operands.begin(), node.operands.end());
    };
    walk(function_, round_, note_uses);
    Ids defined = space_.indices;
    for (const Level& level : levels_) {
      walk(function_, level.after, note_uses);
      defined.insert(defined.end(), level.before.begin(), level.before.end());
    }
    for (const Id id : defined) {
      if (!used_later.contains(id)) continue;
      Node& node = function_[id];
      const Id zero = b_.constant(node.type, 0);
      if (node.op == Op::variable) {
        first_values_[id] = std::exchange(node.operands[0], zero);
        b_.place(id);
      } else {
        carriers_[id] = b_.variable(zero, node.name);
      }
    }
  }

  /// Each construct on the way down becomes a block, so every exit keeps its target and lands
  /// before the right part of the finish.
  void descend(std::size_t depth) {
    const Level& level = levels_[depth];
    Region body;
    b_.inside(body, [&] {
      if (depth + 1 < levels_.size()) return descend(depth + 1);
      const Id idle = b_.load(idle_);
      b_.branch(hides_idleness_ ? b_.append({.op = Op::opaque, .operands = {idle}}) : idle,
                [&] { set_up(); });
      resume(round_);
      b_.exit(this_round_);
    });
    Node& node = function_[level.construct];
    node = {.op = Op::block, .body = std::move(body), .where = node.where};
    b_.place(level.construct);
    resume(level.after);
  }

  void set_up() {
    const Id position =
        b_.append({.op = Op::ticket, .type = space_.type, .operands = {space_.begin}});
    b_.exit_if(b_.less_equal(space_.end, position), all_rounds_);
    for (const auto& [index, value] : space_.indices_at(b_, position)) {
      function_[index].op = Op::convert;
      function_[index].operands = {value};
      define(index);
    }
    for (const Level& level : levels_) {
      for (const Id id : level.before) define(id);
      const Node& construct = function_[level.construct];
      if (construct.op != Op::branch) continue;
      const Id condition = construct.operands[0];
      b_.branch(level.is_first_arm ? b_.invert(condition) : condition, [&] {
        for (const Id id : level.is_first_arm ? construct.otherwise : construct.body) b_.place(id);
        b_.exit(level.construct);
      });
    }
    b_.store(idle_, b_.boolean(false));
  }

  void define(Id id) {
    if (first_values_.contains(id)) {
      b_.store(id, first_values_[id]);
      return;
    }
    b_.place(id);
    if (carriers_.contains(id)) b_.store(carriers_[id], id);
  }

  /// Places code that runs after the set-up, perhaps many rounds after.
  void resume(const Region& nodes) {
    Substitution values;
    walk(function_, nodes, [&](Id id, const Node&) {
      for (Id& operand : function_[id].operands) {
        if (!carriers_.contains(operand)) continue;
        if (!values.contains(operand)) values[operand] = b_.load(carriers_[operand]);
        operand = values[operand];
      }
    });
    for (const Id id : nodes) b_.place(id);
  }

  Builder& b_;
  Function& function_;
  const Space& space_;
  bool hides_idleness_;
  std::vector<Level> levels_;
  Region round_;
  Substitution carriers_;
  Substitution first_values_;
  Id idle_ = Id::none;
  Id all_rounds_ = Id::none;
  Id this_round_ = Id::none;
};

}  // namespace

void refill_lanes(Builder& builder, const Kernel& kernel, const Space& space, bool hides_idleness) {
  Refiller(builder, kernel, space, hides_idleness).build();
}

}  // namespace treadle::passes
