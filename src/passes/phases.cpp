#include "passes/phases.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "analysis/cost.hpp"
#include "passes/atomics.hpp"
#include "passes/checks.hpp"
#include "passes/schedule.hpp"
#include "passes/space.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

constexpr std::int64_t max_unrolled_rounds = 16;
constexpr std::size_t max_unrolled_nodes = 1200;
constexpr std::size_t least_register_tile = 16;
/// In nodes, of which about a third become instructions. These must stay in the cache.
constexpr std::size_t max_unrolled_tile_loop = 12288;

bool is_in_registers(const Node& array) {
  return array.op == Op::array && array.is_private && array.number > 0;
}

std::int64_t rounds_for(std::int64_t count, int team_size) {
  return (count + team_size - 1) / team_size;
}

/// Whether this is a short inner loop that updates a tile of registers. Unrolled, it reads for one
/// round during the arithmetic of another. Vendors' compilers think it too large unless asked.
bool updates_register_tile(const Function& function, const Node& loop) {
  if (loop.op != Op::counted) return false;
  const auto rounds = analysis::constant_rounds(function, loop.body[0]);
  const std::set<Id> inside = nodes_in(function, loop.body);
  if (!rounds || *rounds > max_unrolled_rounds ||
      *rounds * inside.size() > max_unrolled_tile_loop ||
      contains(function, loop.body, [](const Node& node) { return node.is_loop(); })) {
    return false;
  }
  std::set<Id> carried = written_in(function, loop.body);
  std::erase_if(carried, [&](Id id) { return function[id].is_array() || inside.contains(id); });
  return carried.size() >= least_register_tile;
}

class Phase {
 public:
  Phase(Builder& builder, Id loop, const Team& team)
      : b_(builder),
        function_(builder.function),
        loop_(function_[loop]),
        team_(team),
        space_(Space::of_inner(builder, loop)),
        thread_(b_.convert(space_.type, team.thread)) {}

  void build() {
    declare_partial_totals();
    if (has(Op::check)) failed_ = b_.variable(b_.boolean(false), "failed");
    if (has(Op::prefix)) {
      rounds_in_step();
    } else {
      guarded([&] { rounds(); });
    }
    if (failed_ != Id::none) b_.exit_if(team_.collectives.any(b_, b_.load(failed_)), team_.work);
    for (const auto& [variable, partial] : partials_) {
      b_.update_in_order(combines_[variable], variable,
                         team_.collectives.total(b_, combines_[variable], b_.load(partial)));
    }
  }

 private:
  bool has(Op op) const {
    return contains(function_, loop_.body, [&](const Node& node) { return node.op == op; });
  }
  Id number(std::int64_t value) { return b_.number(space_.type, value); }

  void declare_partial_totals() {
    walk(function_, loop_.body, [&](Id, const Node& node) {
      if (node.is_team_wide && node.subscripts().empty())
        combines_[node.operands[0]] = node.combine;
    });
    for (const auto& [variable, combine] : combines_) {
      const Scalar type = b_.type_of(variable);
      partials_[variable] =
          b_.variable(b_.constant(type, identity(combine, type)), b_[variable].name);
    }
  }

  /// A block that a failing thread leaves.
  void guarded(const Builder::Body& body) {
    const Id block = b_.scope(Op::block, [&](Id) { body(); });
    lower_checks(function_, block, [&](Builder& b) { b.store(failed_, b.boolean(true)); });
  }

  /// How many rounds the team takes, if each is to have code of its own.
  std::optional<std::int64_t> unrolled_rounds() const {
    const auto count = function_.integer(space_.end);
    if (!count) return std::nullopt;
    const std::int64_t rounds = rounds_for(*count, team_.size);
    const auto names_registers = [&](const Node& node) {
      return node.is_access() && is_in_registers(function_[node.operands[0]]);
    };
    const bool is_short = rounds <= max_unrolled_rounds &&
                          rounds * nodes_in(function_, loop_.body).size() <= max_unrolled_nodes;
    return rounds <= 1 || is_short || contains(function_, loop_.body, names_registers)
               ? std::optional(rounds)
               : std::nullopt;
  }

  /// The indices in an unrolled round. Where no carry can pass between the thread's part and the
  /// round's, the second is a constant that folds into addresses.
  Substitution indices_in(std::int64_t round) {
    const Id first = number(round * team_.size);
    const auto is_power_of_two = [&](Id extent) {
      return std::has_single_bit(*function_.constant_bits(extent));
    };
    if (!std::all_of(space_.extents.begin() + 1, space_.extents.end(), is_power_of_two))
      return space_.indices_at(b_, b_.lossless(Op::add, thread_, first));
    Ids offsets = space_.offsets_at(b_, thread_);
    const Ids shared = space_.offsets_at(b_, first);
    for (std::size_t axis = 0; axis < offsets.size(); ++axis)
      offsets[axis] = b_.lossless(Op::add, offsets[axis], shared[axis]);
    return space_.indices_at(b_, offsets);
  }

  Region iteration(Substitution indices, std::int64_t round) {
    Region nodes;
    b_.inside(nodes, [&] { clone(b_, function_, loop_.statements(), indices); });
    rewrite(function_, nodes, [&](Builder& b, Id id, Node& node) {
      if (team_.size > 1 && updates_register_tile(function_, node)) node.pins.unroll = true;
      if (!node.is_access()) return id;
      const Id storage = node.operands[0];
      if (is_in_registers(function_[storage])) {
        Id& index = node.operands.back();
        const auto count = static_cast<std::int64_t>(function_[storage].number);
        index = b.add(b.multiply(index, b.like(index, rounds_for(count, team_.size))),
                      b.like(index, round));
      }
      if (!node.is_team_wide) return id;
      if (node.subscripts().empty()) {
        b.update_in_order(node.combine, partials_[storage], node.operands[1]);
      } else {
        atomically(b, team_.target, node.combine, storage, node.operands[1], node.operands[2]);
      }
      return Id::none;
    });
    return nodes;
  }

  void run(const Substitution& indices, std::int64_t round = 0) {
    for (const Id id : iteration(indices, round)) b_.place(id);
  }

  Id is_within(std::int64_t round) {
    const std::int64_t left = *function_.integer(space_.end) - round * team_.size;
    return left >= team_.size ? b_.boolean(true) : b_.less(thread_, number(left));
  }

  void rounds() {
    if (const auto count = unrolled_rounds()) {
      for (std::int64_t round = 0; round < *count; ++round) {
        b_.branch(is_within(round), [&] { run(indices_in(round), round); });
      }
      return;
    }
    const int depth = is_light_phase(function_, loop_) && team_.size > 1 ? 2 * loads_in_flight : 1;
    each_in_tiles(b_, thread_, space_.end, number(std::int64_t{team_.size} * depth), team_.size,
                  depth, [&](Id position) { run(space_.indices_at(b_, position)); });
  }

  /// Every thread reaches each scan. One that has no iteration, or has failed, adds nothing.
  void round_in_step(Id position, std::int64_t round) {
    const Id is_present = b_.less(position, space_.end);
    const auto is_running = [&] {
      return failed_ == Id::none ? is_present : b_.both(is_present, b_.invert(b_.load(failed_)));
    };
    const Id held = b_.min(position, b_.subtract(space_.end, number(1)));
    for (const Id id : iteration(space_.indices_at(b_, held), round)) {
      Node& node = function_[id];
      if (node.effect() == Effect::pure || node.op == Op::variable ||
          (node.op == Op::load && node.subscripts().empty())) {
        b_.place(id);
        continue;
      }
      // The node's id goes to its result, and a copy does its work.
      const Node work = node;
      Id result = Id::none;
      if (work.op == Op::prefix) {
        const Id zero = b_.constant(work.type, 0);
        const auto scan =
            team_.collectives.scan(b_, b_.select(is_running(), work.operands[1], zero));
        result = b_.add(b_.load(work.operands[0]), scan.before);
        b_.update_in_order(Op::add, work.operands[0], scan.total);
      } else if (work.has_value()) {
        const Id carrier = b_.variable(b_.constant(work.type, 0), work.name);
        b_.branch(is_running(), [&] { b_.store(carrier, b_.append(work)); });
        result = b_.load(carrier);
      } else {
        b_.branch(is_running(), [&] { guarded([&] { b_.place(id); }); });
        continue;
      }
      node = {.op = Op::convert, .type = work.type, .operands = {result}, .name = work.name};
      b_.place(id);
    }
  }

  void rounds_in_step() {
    if (const auto count = unrolled_rounds()) {
      for (std::int64_t round = 0; round < *count; ++round)
        round_in_step(b_.add(thread_, number(round * team_.size)), round);
      return;
    }
    const Id next = b_.variable(number(0), "first");
    b_.scope(Op::loop, [&](Id self) {
      team_.lockstep.constructs.insert(self);
      const Id first = b_.load(next);
      b_.exit_if(b_.less_equal(space_.end, first), self);
      round_in_step(b_.add(first, thread_), 0);
      // After a failure the sums are wrong, and so is all that a later round would do with them.
      if (failed_ != Id::none) b_.exit_if(team_.collectives.any(b_, b_.load(failed_)), team_.work);
      b_.store(next, b_.add(first, number(team_.size)));
    });
  }

  Builder& b_;
  Function& function_;
  const Node& loop_;
  const Team& team_;
  Space space_;
  Id thread_;
  Id failed_ = Id::none;
  std::map<Id, Op> combines_;
  Substitution partials_;
};

bool has_effect(const Node& node) {
  return node.op == Op::print || node.op == Op::update || node.is_atomic() ||
         (node.op == Op::store && !node.subscripts().empty());
}

}  // namespace

void size_register_arrays(Function& function, const Region& declarations, int team_size) {
  for (const Id id : declarations) {
    Node& node = function[id];
    if (!is_in_registers(node)) continue;
    const std::int64_t rounds = rounds_for(static_cast<std::int64_t>(node.number), team_size);
    node.operands = {function.constant(Scalar::i64, *function.constant_count(id) * rounds)};
  }
}

void map_phases(Function& function, Region& statements, const Team& team) {
  Builder b(function, statements);
  for (const Id id : std::exchange(statements, {})) {
    Node& node = function[id];
    b.where = node.where;
    if (node.op == Op::parallel) {
      Phase(b, id, team).build();
    } else if (node.is_atomic()) {
      const Node atomic = node;
      const Id old = team.collectives.from_first(
          b, [&] { return b.append(atomic); }, atomic.is_look_back() ? team.target.warp : 1);
      node = {.op = Op::convert, .type = atomic.type, .operands = {old}, .name = atomic.name};
      b.place(id);
    } else if (has_effect(node)) {
      team.collectives.on_first(b, [&] { b.place(id); });
    } else {
      if (node.effect() == Effect::controls) team.lockstep.constructs.insert(id);
      map_phases(function, node.body, team);
      map_phases(function, node.otherwise, team);
      b.place(id);
    }
  }
}

}  // namespace treadle::passes
