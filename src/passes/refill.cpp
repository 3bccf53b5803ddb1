#include "passes/refill.hpp"

#include <algorithm>
#include <utility>

#include "passes/checks.hpp"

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

/// The state of a lane is one of these, or the level whose construct it has just left.
constexpr int running = -1;
constexpr int idle = -2;
constexpr int retired = -3;

class Refiller {
 public:
  Refiller(Builder& builder, const Kernel& kernel, const Space& space, Failure failure)
      : b_(builder),
        function_(builder.function),
        space_(space),
        failure_(failure),
        batch_(kernel.schedule.refill_batch) {
    const Id loop = kernel.schedule.refilled_loop;
    find_levels(function_, function_[kernel.loop].statements(), loop, levels_);
    if (function_[loop].op == Op::counted) count_by_hand(function_, loop, levels_.back().before);
    round_ = std::exchange(function_[loop].body, {});
  }

  void build() {
    declare_carriers();
    const Id has_failed =
        failure_ == Failure::ends_one_lane ? b_.append({.op = Op::has_failed}) : b_.boolean(false);
    state_ = b_.variable(b_.select(has_failed, number(retired), number(idle)), "state");
    b_.scope(Op::loop, [&](Id all_phases) {
      b_.branch(is(idle), [&] { phase([&](Id self) { set_up(self); }, true); });
      const Id has_work = b_.append({.op = Op::any_in_step, .operands = {b_.invert(is(retired))}});
      b_.exit_if(b_.invert(has_work), all_phases);
      const Id fewest = b_.max(b_.subtract(count_running(), number(batch_)), number(0));
      b_.scope(Op::loop, [&](Id rounds) {
        b_.branch(is(running), [&] { phase([&](Id) { resume(round_); }, true); });
        b_.exit_if(b_.less_equal(count_running(), fewest), rounds);
      });
      const Id state = b_.load(state_);
      b_.branch(b_.less(number(running), state), [&] {
        b_.store(state_, number(idle));
        phase([&](Id) { finish(0, state); }, false);
      });
    });
  }

 private:
  Id number(std::int64_t value) { return b_.number(Scalar::i32, value); }
  Id is(int state) { return b_.equal(b_.load(state_), number(state)); }
  Id count_running() {
    return b_.append({.op = Op::count_in_step, .type = Scalar::i32, .operands = {is(running)}});
  }

  /// A block that nothing jumps out of. If it `defers_exits`, one to a level is noted in the state.
  void phase(const std::function<void(Id)>& body, bool defers_exits) {
    const Id block = b_.scope(Op::block, body);
    rewrite(function_, function_[block].body, [&](Builder& b, Id id, Node& node) {
      for (std::int64_t level = 0;
           defers_exits && node.op == Op::exit && level < std::ssize(levels_); ++level) {
        if (node.target() != levels_[level].construct) continue;
        b.store(state_, number(level));
        node.number = static_cast<Bits>(block);
      }
      return id;
    });
    if (failure_ == Failure::ends_one_lane) {
      lower_checks(function_, block, [&](Builder& b) { b.store(state_, number(retired)); });
    }
  }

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

  /// Each construct on the way down becomes a block, from inside which a lane leaves by the exit
  /// that it deferred.
  void finish(std::size_t depth, Id state) {
    const Level& level = levels_[depth];
    Node& node = function_[level.construct];
    node = {.op = Op::block, .where = node.where};
    b_.inside(node.body, [&] {
      if (depth + 1 == levels_.size()) return;
      b_.exit_if(b_.equal(state, number(static_cast<std::int64_t>(depth))), level.construct);
      finish(depth + 1, state);
    });
    b_.place(level.construct);
    resume(level.after);
  }

  void set_up(Id phase) {
    const Id position =
        b_.append({.op = Op::ticket, .type = space_.type, .operands = {space_.begin}});
    b_.branch(b_.less_equal(space_.end, position), [&] {
      b_.store(state_, number(retired));
      b_.exit(phase);
    });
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
    b_.store(state_, number(running));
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
  Failure failure_;
  int batch_;
  std::vector<Level> levels_;
  Region round_;
  Substitution carriers_;
  Substitution first_values_;
  Id state_ = Id::none;
};

}  // namespace

void refill_lanes(Builder& builder, const Kernel& kernel, const Space& space, Failure failure) {
  Refiller(builder, kernel, space, failure).build();
}

}  // namespace treadle::passes
