#include "passes/teams.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "analysis/cost.hpp"
#include "ir/traverse.hpp"
#include "passes/bounds.hpp"
#include "passes/levels.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

constexpr int small_team = 32;
constexpr int large_team = 256;
/// The longest inner loop that a small team takes, and the fewest teams that then fill a GPU.
constexpr double small_team_reach = 512;
constexpr double enough_small_teams = 4096;
/// Without teams, neighbours rarely touch neighbouring memory. That is worth this much idleness.
constexpr double worth_of_contiguity = 3;
constexpr double elements_that_share_reads = 8;  // for each thread
constexpr double guessed_count = 8;  // of an inner loop whose length is read from memory
constexpr double plenty = 1e9;
constexpr std::size_t max_nodes_for_two_sizes = 600;

/// Joins a loop with the one inside it, if only arithmetic stands between them.
bool merge_levels(Function& function, Id loop) {
  Node& outer = function[loop];
  const Node& inner = function[outer.body.back()];
  if (inner.op != Op::parallel || inner.pins.lanes || outer.pins.progress) return false;
  const auto between = outer.statements().first(outer.statements().size() - 1);
  const auto is_pure = [&](Id id) { return function[id].effect() == Effect::pure; };
  const auto varies = [&](Id index) {
    const Ids& bounds = function[index].operands;
    return std::find_first_of(bounds.begin(), bounds.end(), outer.body.begin(), outer.body.end()) !=
           bounds.end();
  };
  const auto needs_team = [](const Node& node) {
    return node.is_team_wide || node.op == Op::prefix;
  };
  if (!std::all_of(between.begin(), between.end(), is_pure) ||
      std::any_of(inner.indices().begin(), inner.indices().end(), varies) ||
      contains(function, inner.body, needs_team)) {
    return false;
  }
  Region body;
  for (const auto part : {outer.indices(), inner.indices(), between, inner.statements()}) {
    body.insert(body.end(), part.begin(), part.end());
  }
  outer.number += inner.number;
  outer.body = std::move(body);
  return true;
}

class Nest {
 public:
  /// `host` stands where the loop did.
  Nest(Builder& host, Id loop, const Target& target)
      : b_(host),
        function_(host.function),
        ranges_(function_),
        loop_(loop),
        target_(target),
        inside_(nodes_in(function_, function_[loop].body)) {
    survey(function_[loop].statements(), 1);
    outer_count_ = count_of(loop);
  }

  void place() {
    const Id is_team = wants_teams();
    if (const auto known = function_.constant_bits(is_team)) return *known != 0 ? teams() : flat();
    b_.branch(
        is_team, [&] { teams(); }, [&] { flat(); });
  }

 private:
  struct Phase {
    Id loop;
    double rounds;  ///< how often an outer iteration runs it
    double cost;    ///< of one of its iterations
    Id count;       ///< an f64 on the host
    bool is_constant;
  };

  Id real(double value) { return b_.real(Scalar::f64, value); }
  std::optional<double> known(Id value) const {
    const auto bits = function_.constant_bits(value);
    return bits ? std::optional(from_bits<double>(*bits)) : std::nullopt;
  }

  /// The most iterations that `loop` can have, or none.
  Id count_of(Id loop) {
    Id count = real(1);
    for (const Id index : function_[loop].indices()) {
      const Ids& bounds = function_[index].operands;
      Region aside;
      Id span = Id::none;
      b_.inside(aside, [&] { span = b_.convert(Scalar::i64, b_.subtract(bounds[1], bounds[0])); });
      inside_.insert(aside.begin(), aside.end());
      const Id most = upper_bound(b_, ranges_, inside_, span);
      if (most == Id::none) return Id::none;
      count = b_.multiply(count, b_.convert(Scalar::f64, b_.max(most, b_.i64(0))));
    }
    return count;
  }

  void survey(std::span<const Id> nodes, double rounds) {
    for (const Id id : nodes) {
      const Node& node = function_[id];
      if (node.op == Op::parallel) {
        const Id count = count_of(id);
        phases_.push_back({id, rounds, analysis::cost_of(function_, node.body),
                           count != Id::none ? count : real(guessed_count),
                           count != Id::none && known(count)});
      } else if (has_parallel(function_, {id})) {
        survey(node.body, rounds * analysis::expected_rounds(function_, node));
        survey(node.otherwise, rounds);
      } else {
        between_ += rounds * analysis::cost_of(function_, {&id, 1});
      }
    }
  }

  /// Compares the time that lanes spend on each form, idle ones included. With `assumed`, that is
  /// the count of each inner loop that has no constant one.
  Id teams_are_faster(Id outer_count, std::optional<double> assumed = std::nullopt) {
    const double width = target_.has_groups() ? small_team : target_.lanes;
    const double overhead = target_.has_groups() ? 10 : 4;
    const double capacity = target_.has_groups() ? 1024 * width : 4 * width;
    Id flat = real(between_);
    Id team = real(between_ * width);
    for (const Phase& phase : phases_) {
      const Id count = assumed && !phase.is_constant ? real(*assumed) : phase.count;
      const Id steps = b_.apply(Op::ceil, {b_.multiply(count, real(1 / width))});
      flat = b_.add(flat, b_.multiply(count, real(phase.rounds * phase.cost)));
      team = b_.add(team, b_.add(b_.multiply(steps, real(phase.rounds * phase.cost * width)),
                                 real(phase.rounds * overhead * width)));
    }
    const auto total = [&](Id each, double fewest) {
      return b_.multiply(each, b_.max(outer_count, real(fewest)));
    };
    return b_.less(total(team, capacity / width),
                   b_.multiply(total(flat, capacity), real(worth_of_contiguity)));
  }

  Id wants_teams() {
    const Pins& pins = function_[loop_].pins;
    const auto is_pinned = [&](const Phase& phase) { return function_[phase.loop].pins.lanes; };
    if (pins.lanes) return b_.boolean(false);
    if (pins.team > 0 || std::any_of(phases_.begin(), phases_.end(), is_pinned))
      return b_.boolean(true);
    const Id many = known(outer_count_) ? outer_count_ : real(plenty);
    const Id when_long = teams_are_faster(many, 4096);
    return when_long == teams_are_faster(many, 1) ? when_long : teams_are_faster(outer_count_);
  }

  Id copy() {
    Substitution copies;
    clone(b_, function_, {&loop_, 1}, copies);
    return copies[loop_];
  }

  void flat() {
    const bool is_pinned = function_[loop_].pins.lanes;
    for (const Id id : nodes_in(function_, function_[copy()].body)) {
      if (function_[id].op != Op::parallel) continue;
      run_in_order(function_, id,
                   is_pinned ? "the loop around it is `@lanes`"
                             : "it is too short, or too small a part of the work, to fill a team");
    }
  }

  /// Whether each element of a tile loops over the team's arrays. A thread that has several
  /// elements then reads once what they have in common.
  bool shares_reads(const Phase& phase) const {
    const auto reads_team_array = [&](const Node& node) {
      return node.op == Op::load && function_[node.operands[0]].is_array() &&
             inside_.contains(node.operands[0]);
    };
    const Node& tile = function_[phase.loop];
    return tile.number > 1 && contains(function_, tile.body, [&](const Node& node) {
             return node.op == Op::counted && contains(function_, node.body, reads_team_array);
           });
  }

  void teams() {
    const auto sized = [&](int size) {
      function_[copy()].pins.team = std::min(size, target_.max_team_size);
    };
    if (function_[loop_].pins.team > 0) return sized(function_[loop_].pins.team);
    const Phase& main = *std::max_element(phases_.begin(), phases_.end(), [&](auto& a, auto& b) {
      const auto work = [&](const Phase& phase) {
        return phase.rounds * phase.cost * (phase.is_constant ? *known(phase.count) : 4096);
      };
      return work(a) < work(b);
    });
    if (main.is_constant) {
      const double each =
          target_.has_groups() && shares_reads(main) ? elements_that_share_reads : 1;
      const double count = std::clamp<double>(*known(main.count) / each, small_team, large_team);
      return sized(static_cast<int>(std::bit_ceil(static_cast<unsigned>(count))));
    }
    if (!target_.has_groups() || target_.max_team_size <= small_team ||
        inside_.size() > max_nodes_for_two_sizes) {
      return sized(large_team);
    }

    b_.branch(
        b_.both(b_.less_equal(main.count, real(small_team_reach)),
                b_.less_equal(real(enough_small_teams), outer_count_)),
        [&] { sized(small_team); }, [&] { sized(large_team); });
  }

  Builder& b_;
  Function& function_;
  analysis::Ranges ranges_;
  Id loop_;
  const Target& target_;
  std::set<Id> inside_;
  std::vector<Phase> phases_;
  double between_ = 0;  ///< the cost of the code between the levels
  Id outer_count_ = Id::none;
};

}  // namespace

void choose_teams(Function& function, const Target& target) {
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    if (node.op != Op::parallel || !has_parallel(function, node.body)) return id;
    if (node.pins.team == 0 && !node.pins.lanes && merge_levels(function, id)) return id;
    b.is_fast = false;
    Nest(b, id, target).place();
    return Id::none;
  });
  settle_ordered_accesses(function);
}

}  // namespace treadle::passes
