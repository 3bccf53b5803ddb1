#include "passes/prefix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/cost.hpp"
#include "passes/accumulations.hpp"
#include "passes/prefix_blocks.hpp"
#include "passes/prefix_look_back.hpp"
#include "passes/prefix_slice.hpp"
#include "passes/simplify.hpp"

namespace treadle::passes {
namespace {

using namespace ir;
using analysis::Accumulation;

/// A team takes this many light iterations. Heavier ones need more blocks to fill a device.
constexpr std::int64_t team_block = 4096;
constexpr int look_back_team = 256;
constexpr double light_scan_iteration = 256;
constexpr std::int64_t max_blocks = 1 << 18;
constexpr std::int64_t max_cpu_tables = 512;
/// With fewer blocks than this, one thread scans the totals of an array's element.
constexpr std::int64_t least_team_scan = 64;

bool is_parallel(const Node& node) { return node.op == Op::parallel; }

Id append_prefix(Builder& b, Id variable, Id addend) {
  return b.append({.op = Op::prefix, .type = b.type_of(variable), .operands = {variable, addend}});
}

/// Points an access at `storage`. An array there is a table with a row for each block.
void redirect(const Function& function, Node& access, Id storage, Id block) {
  access.operands[0] = storage;
  if (function[storage].is_array()) access.operands.insert(access.operands.begin() + 2, block);
}

class Splitter {
 public:
  Splitter(Function& function, std::vector<Accumulation>& accumulations, const Target& target)
      : function_(function), accumulations_(accumulations), target_(target) {}

  void run() {
    region(function_.body, false);
    rewrite(function_, [&](Builder& b, Id id, Node& node) {
      return node.op != Op::prefix || for_teams_.contains(id) ? id : prefix_in_order(b, node);
    });
  }

 private:
  void region(Region& nodes, bool is_in_kernel) {
    Builder b(function_, nodes);
    for (const Id id : std::exchange(nodes, {})) {
      Node& node = function_[id];
      b.where = node.where;
      const std::set<Id> shared =
          is_parallel(node) && !node.pins.serial ? shared_by(id) : std::set<Id>();
      const bool is_kernel = !shared.empty() && !is_in_kernel;
      if (is_in_kernel && !shared.empty()) prepare_team(id, shared);
      if (is_kernel && !looks_back(id, shared)) split(b, id, shared);
      if (is_kernel && looks_back(id, shared)) {
        place_with_look_back(b, id, shared);
      } else {
        b.place(id);
      }
      region(node.body, is_in_kernel || (is_parallel(node) && !node.pins.serial));
      region(node.otherwise, is_in_kernel);
    }
  }

  std::set<Id> shared_by(Id loop) const {
    const std::set<Id> written = written_in(function_, function_[loop].body);
    std::set<Id> shared;
    for (const Accumulation& each : accumulations_) {
      if (each.loop == loop && each.combine == Op::prefix && written.contains(each.storage))
        shared.insert(each.storage);
    }
    return shared;
  }

  bool looks_back(Id loop, const std::set<Id>& shared) const {
    return target_.has_waiting_groups() && can_look_back(function_, loop, shared, target_.warp);
  }

  void keep_in_order(Id loop, std::string reason) {
    function_[loop].pins.serial = true;
    function_[loop].name = std::move(reason);
  }

  /// Appends the slice, with its addends going to the storage that `totals` has for each.
  void add_up(Builder& b, const PrefixSlice& slice, Substitution copies, const Substitution& totals,
              Id block = Id::none) {
    slice.emit(b, copies, [&](Node& update) {
      redirect(function_, update, totals.at(update.operands[0]), block);
    });
    for (const Accumulation& each : std::vector(accumulations_)) {
      if (!copies.contains(each.loop)) continue;
      const Id storage = each.storage;
      accumulations_.push_back(
          totals.contains(storage)
              ? Accumulation{copies[each.loop], totals.at(storage), Op::add}
              : Accumulation{copies[each.loop],
                             copies.contains(storage) ? copies[storage] : storage, each.combine});
    }
  }

  /// Makes the prefix sums of `nodes` go on from the storage that `cursors` has for each.
  void continue_from(const Region& nodes, const Substitution& cursors, Id block = Id::none) {
    const std::set<Id> inside = nodes_in(function_, nodes);
    for (const Id id : inside) {
      Node& node = function_[id];
      if (node.op == Op::prefix && cursors.contains(node.operands[0]))
        redirect(function_, node, cursors.at(node.operands[0]), block);
    }
    for (Accumulation& each : accumulations_) {
      if (inside.contains(each.loop) && cursors.contains(each.storage))
        each.storage = cursors.at(each.storage);
    }
  }

  Id zero_for(Builder& b, Id storage) {
    return b.variable(b.constant(b.type_of(storage), 0), b[storage].name);
  }

  /// Gives each iteration of an inner loop one prefix sum a variable, which it always reaches. If
  /// the source has others, that one reserves their total, and they are taken from it in order.
  void prepare_team(Id loop, const std::set<Id>& shared) {
    Node& node = function_[loop];
    std::set<Id> irregular;
    Ids regular;
    for (const Id storage : shared) {
      if (function_[storage].is_array()) {
        return keep_in_order(loop, fmt::format("a team cannot take prefix sums of the array `{}`",
                                               function_[storage].name));
      }
      Ids uses;
      walk(function_, node.body, [&](Id id, const Node& inner) {
        if (inner.op == Op::prefix && inner.operands[0] == storage) uses.push_back(id);
      });
      if (uses.size() == 1 && std::count(node.body.begin(), node.body.end(), uses[0]) == 1) {
        regular.push_back(uses[0]);
      } else {
        irregular.insert(storage);
      }
    }
    PrefixSlice slice(function_, loop, shared, irregular);
    if (!slice.obstacle().empty()) return keep_in_order(loop, slice.obstacle());
    if (const std::set<Id> written = slice.written(); !written.empty()) {
      return keep_in_order(loop, fmt::format("what `prefix_add` adds depends on a write to `{}`",
                                             function_[*written.begin()].name));
    }
    for_teams_.insert(regular.begin(), regular.end());
    if (irregular.empty()) return;
    slice.fix_rounding();
    Region opening;
    Builder b(function_, opening);
    b.where = node.where;
    Substitution totals;
    Substitution cursors;
    for (const Id storage : irregular) totals[storage] = zero_for(b, storage);
    add_up(b, slice, {}, totals);
    for (const auto& [storage, total] : totals) {
      const Id start = append_prefix(b, storage, b.load(total));
      for_teams_.insert(start);
      cursors[storage] = b.variable(start, b[storage].name);
    }
    continue_from(node.body, cursors);
    node.body.insert(node.body.begin() + std::ssize(node.indices()), opening.begin(),
                     opening.end());
  }

  /// The size of blocks that run in order. The tables of arrays stay about as large as the loop.
  Id ordered_block_size(Builder& b, Id iterations, const std::set<Id>& shared) const {
    Id count = b.i64(max_blocks);
    for (const Id storage : shared) {
      if (!b[storage].is_array()) continue;
      const Id rows =
          b.apply(Op::divide, {iterations, b.max(b.product(b[storage].operands), b.i64(1))});
      count = b.min(count, b.max(b.add(rows, rows), b.i64(1)));
      if (!target_.has_groups()) count = b.min(count, b.i64(max_cpu_tables));
    }
    return b.max(divide_up(b, iterations, count), b.i64(1));
  }

  /// With `b` standing before the kernel `loop`, appends the totals and their scan, or makes it a
  /// loop of teams that can look back.
  void split(Builder& b, Id loop, const std::set<Id>& shared) {
    Node& node = function_[loop];
    PrefixSlice slice(function_, loop, shared, shared);
    if (!slice.obstacle().empty()) return keep_in_order(loop, slice.obstacle());
    slice.fix_rounding();
    const bool has_teams =
        slice.written().empty() && !contains(function_, node.body, is_parallel) &&
        analysis::cost_of(function_, node.body) <= light_scan_iteration &&
        std::none_of(shared.begin(), shared.end(), [&](Id id) { return b[id].is_array(); });
    const Op inner = has_teams ? Op::parallel : Op::counted;
    Blocks blocks(b, loop);
    blocks.cut(has_teams ? b.i64(team_block) : ordered_block_size(b, blocks.iterations(), shared));
    if (has_teams && target_.has_waiting_groups())
      return total_and_replay(b, loop, slice, blocks, shared);
    Substitution tables;
    for (const Id storage : shared) {
      Ids shape = b[storage].is_array() ? b[storage].operands : Ids();
      shape.insert(shape.begin(), blocks.count());
      tables[storage] = b.append({.op = Op::array,
                                  .type = b.type_of(storage),
                                  .operands = shape,
                                  .name = b[storage].name});
    }
    total_blocks(b, loop, slice, blocks, inner, tables);
    for (const auto& [storage, table] : tables) scan_totals(b, storage, table);
    replay(b, loop, blocks, inner, [&](Id block) {
      Substitution cursors;
      for (const auto& [storage, table] : tables) {
        cursors[storage] =
            b[storage].is_array() ? table : b.variable(b.load_at(table, block), b[storage].name);
      }
      return cursors;
    });
  }

  /// Each team adds up its block, takes one prefix sum of that, and replays the block from cache.
  void total_and_replay(Builder& b, Id loop, const PrefixSlice& slice, const Blocks& blocks,
                        const std::set<Id>& shared) {
    const Region old = function_[loop].body;
    replay(b, loop, blocks, Op::parallel, [&](Id block) {
      Substitution totals;
      for (const Id storage : shared) totals[storage] = zero_for(b, storage);
      total_block(b, old, slice, blocks, Op::parallel, {}, totals, block);
      Substitution cursors;
      for (const auto& [storage, total] : totals)
        cursors[storage] = b.variable(append_prefix(b, storage, b.load(total)), b[storage].name);
      return cursors;
    });
    int& team = function_[loop].pins.team;
    team = team == 0 ? look_back_team : std::max(team, target_.warp);
  }

  /// The slice must leave what it writes as it was, for the replay.
  Substitution stand_ins(Builder& b, const PrefixSlice& slice) {
    Substitution copies;
    for (const Id storage : slice.written()) {
      const Node& node = function_[storage];
      if (!node.is_array()) {
        copies[storage] = b.variable(b.load(storage), node.name);
        continue;
      }
      copies[storage] = b.append(
          {.op = Op::array, .type = node.type, .operands = node.operands, .name = node.name});
      b.append({.op = Op::copy, .operands = {copies[storage], storage}});
    }
    return copies;
  }

  /// `body` is that of the loop as it was written.
  void total_block(Builder& b, const Region& body, const PrefixSlice& slice, const Blocks& blocks,
                   Op inner, Substitution copies, const Substitution& totals, Id block) {
    const Id members = blocks.iterate(inner, block, [&](const Ids& values) {
      for (std::size_t axis = 0; axis < values.size(); ++axis)
        copies[body[axis]] = b.convert(b.type_of(body[axis]), values[axis]);
      add_up(b, slice, copies, totals, block);
    });
    if (inner != Op::parallel) return;
    for (const auto& entry : totals) accumulations_.push_back({members, entry.second, Op::add});
  }

  void total_blocks(Builder& b, Id loop, const PrefixSlice& slice, const Blocks& blocks, Op inner,
                    const Substitution& tables) {
    const Substitution copies = stand_ins(b, slice);
    const Id outer = b.over({blocks.count()}, [&](const Ids& block) {
      Substitution totals;
      for (const auto& [storage, table] : tables)
        totals[storage] = b[storage].is_array() ? table : zero_for(b, storage);
      total_block(b, function_[loop].body, slice, blocks, inner, copies, totals, block[0]);
      for (const auto& [storage, total] : totals) {
        if (!b[storage].is_array()) b.store(tables.at(storage), b.load(total), block);
      }
    });
    function_[outer].pins.team = function_[loop].pins.team;
    region(function_[outer].body, true);
  }

  /// Replaces each block's total by the sum before it, and leaves the whole sum in `storage`.
  void scan_totals(Builder& b, Id storage, Id table) {
    const bool is_array = b[storage].is_array();
    const Id count = b[table].operands[0];
    const auto scan = [&](bool as_team) {
      b.over(is_array ? b[storage].operands : Ids{b.i64(1)}, [&](const Ids& position) {
        const Ids element = is_array ? position : Ids();
        const Id sum = b.variable(b.load(storage, element), b[storage].name);
        const auto step = [&](Id block) {
          Ids at = element;
          at.insert(at.begin(), block);
          const Id before = append_prefix(b, sum, b.load(table, at));
          if (as_team) for_teams_.insert(before);
          b.store(table, before, at);
        };
        if (as_team) {
          b.over({count}, [&](const Ids& block) { step(block[0]); });
        } else {
          b.counted(b.i64(0), count, step);
        }
        b.store(storage, b.load(sum), element);
      });
    };
    if (!is_array || !target_.has_groups()) return scan(target_.has_groups());
    b.branch(
        b.less(count, b.i64(least_team_scan)), [&] { scan(false); }, [&] { scan(true); });
  }

  /// Makes `loop` run over the blocks, with its old body inside. `start` gives the storage from
  /// which each sum of a block goes on.
  void replay(Builder& b, Id loop, const Blocks& blocks, Op inner,
              const std::function<Substitution(Id block)>& start) {
    Node& node = function_[loop];
    const Region old = std::exchange(node.body, {});
    node.number = 1;
    Substitution cursors;
    Id members = Id::none;
    b.inside(node.body, [&] {
      const Id block =
          b.append({.op = Op::index, .type = Scalar::i64, .operands = {b.i64(0), blocks.count()}});
      cursors = start(block);
      continue_from(old, cursors, block);
      members = blocks.iterate(inner, block, [&](const Ids& values) {
        for (std::size_t axis = 0; axis < values.size(); ++axis) {
          function_[old[axis]].op = Op::convert;
          function_[old[axis]].operands = {values[axis]};
        }
        for (const Id id : old) b.place(id);
      });
    });
    if (inner != Op::parallel) return;
    function_[members].pins.lanes = std::exchange(node.pins.lanes, false);
    for (const Accumulation& each : std::vector(accumulations_)) {
      if (each.loop != loop) continue;
      const Id storage = cursors.contains(each.storage) ? cursors[each.storage] : each.storage;
      accumulations_.push_back({members, storage, each.combine});
    }
  }

  Function& function_;
  std::vector<Accumulation>& accumulations_;
  const Target& target_;
  std::set<Id> for_teams_;  ///< the prefix sums that remain
};

}  // namespace

Id prefix_in_order(Builder& b, const Node& prefix) {
  const Id old = b.load(prefix.operands[0], prefix.subscripts());
  b.store(prefix.operands[0], b.add(old, prefix.operands[1]), prefix.subscripts());
  return old;
}

void split_prefix_sums(Function& function, std::vector<Accumulation>& accumulations,
                       const Target& target) {
  if (!contains(function, function.body, [](const Node& node) { return node.op == Op::prefix; }))
    return;
  // Slices are more exact once loads of variables have become values.
  normalise(function);
  localise_prefix_sums(function, accumulations);
  Splitter(function, accumulations, target).run();
  std::erase_if(accumulations, [](const Accumulation& each) { return each.combine == Op::prefix; });
}

}  // namespace treadle::passes
