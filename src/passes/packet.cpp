#include "passes/packet.hpp"

#include <algorithm>

#include "analysis/cost.hpp"

namespace treadle::passes {
namespace {

using namespace ir;
using analysis::Spread;

/// Cheaper code than this runs with an empty mask sooner than behind a branch.
constexpr double worth_skipping = 14;

class Packet {
 public:
  Packet(Builder& builder, Id loop, const Lanes& lanes)
      : b_(builder),
        function_(builder.function),
        loop_(loop),
        lanes_(lanes),
        divergence_(function_, loop),
        written_(written_in(function_, function_[loop].body)) {}

  void build(Id first, Id mask) {
    const Node& loop = function_[loop_];
    lane_ = b_.pure(Op::lane_index, Scalar::i32, {});
    active_ = b_.variable(mask, "active", true);
    walk(function_, loop.body, [&](Id, const Node& node) {
      if (node.op == Op::ticket) next_ticket_ = b_.variable(node.operands[0], "next");
    });
    define_consecutive(loop.body[0], first);
    statements(loop.statements());
  }

 private:
  /// A construct that is being built.
  struct Open {
    Id original;
    Id copy;  ///< what a jump to its end exits
    Id alive =
        Id::none;  ///< a variable of the lanes that will reach its end, if any may wait there
    bool is_parked = false;
  };

  Id value(Id id) const { return values_.contains(id) ? values_.at(id) : id; }
  Id first_lane_value(Id id) const { return firsts_.contains(id) ? firsts_.at(id) : value(id); }
  Id mask() { return b_.load(active_); }
  Id any(Id lanes) { return b_.pure(Op::any_lane, Scalar::boolean, {lanes}); }
  Id lane_of(Id values, Id lane) {
    return b_.pure(Op::lane_of, b_.type_of(values), {values, lane});
  }

  void define_consecutive(Id id, Id first) {
    firsts_[id] = first;
    values_[id] = b_.add(first, b_.convert(b_.type_of(first), lane_));
  }

  /// If no lane is running, jumps to the nearest place where some are waiting.
  void require_a_lane() {
    if (!may_be_empty_) return;
    const auto nearest =
        std::find_if(open_.rbegin(), open_.rend(), [](const Open& open) { return open.is_parked; });
    if (nearest != open_.rend()) b_.exit_if(b_.invert(any(mask())), nearest->copy);
    may_be_empty_ = false;
  }

  bool is_worth_skipping(std::span<const Id> nodes) {
    double cost = 0;
    for (std::size_t i = 0; i < nodes.size() && cost < worth_skipping; ++i) {
      const Node& node = function_[nodes[i]];
      const bool is_scattered = node.is_access() && !node.subscripts().empty() &&
                                divergence_.spread(node.subscripts()[0]) == Spread::varying;
      cost += is_scattered ? worth_skipping : analysis::cost_of(function_, nodes.subspan(i, 1));
    }
    return cost >= worth_skipping;
  }

  void statements(std::span<const Id> nodes) {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (may_be_empty_ && is_worth_skipping(nodes.subspan(i))) require_a_lane();
      const Node& node = function_[nodes[i]];
      b_.where = node.where;
      statement(nodes[i], node);
    }
  }

  void statement(Id id, const Node& node) {
    if (node.op == Op::prefix) return prefix(id, node);
    if (node.is_atomic()) return atomic(id, node);
    if (node.is_access())
      return function_[node.operands[0]].is_array() ? element(id, node) : variable(id, node);
    switch (node.op) {
      case Op::variable:
        values_[id] = b_.variable(value(node.operands[0]), node.name, !divergence_.is_uniform(id));
        return;
      case Op::branch: return branch(id, node);
      case Op::block:
      case Op::loop:
      case Op::counted: return scope(id, node);
      case Op::exit: return exit(id, node);
      case Op::check: return check(node);
      case Op::print: return print(node);
      case Op::prefetch:
        if (divergence_.spread(node.operands[1]) != Spread::consecutive) return;
        b_.append({.op = Op::prefetch,
                   .operands = {node.operands[0], first_lane_value(node.operands[1])}});
        return;
      case Op::ticket: return ticket(id, node);
      case Op::leads:
        values_[id] = b_.equal(b_.pure(Op::lane_rank, Scalar::i32, {mask()}), b_.like(lane_, 0));
        return;
      case Op::any_in_step:
      case Op::count_in_step:
        values_[id] = b_.pure(node.op == Op::any_in_step ? Op::any_lane : Op::lane_count, node.type,
                              {b_.both(mask(), value(node.operands[0]))});
        return;
      default: return arithmetic(id, node);
    }
  }

  void arithmetic(Id id, const Node& node) {
    Node copy = node;
    if (divergence_.spread(id) == Spread::consecutive) {
      for (Id& operand : copy.operands) operand = first_lane_value(operand);
      return define_consecutive(id, b_.append(std::move(copy)));
    }
    for (Id& operand : copy.operands) operand = value(operand);
    copy.is_vector = function_.has_vector_operand(copy);
    // What was proved of a divisor need not hold in a lane that is not running.
    if (is_integer(node.type) && (node.op == Op::divide || node.op == Op::remainder) &&
        b_[copy.operands[1]].is_vector) {
      copy.operands[1] = b_.select(mask(), copy.operands[1], b_.number(node.type, 1));
    }
    values_[id] = b_.append(std::move(copy));
  }

  void variable(Id id, const Node& node) {
    if (node.op == Op::load) {
      values_[id] = b_.load(value(node.operands[0]));
      return;
    }
    const bool is_total = node.op == Op::update;
    const Id storage = is_total ? lanes_.totals.at(node.operands[0]) : value(node.operands[0]);
    const Id old = b_.load(storage);
    Id stored = value(node.operands[1]);
    if (is_total) stored = b_.apply(node.combine, {old, stored});
    b_.store(storage,
             is_total || divergence_.is_masked(id) ? b_.select(mask(), stored, old) : stored);
  }

  void element(Id id, const Node& node) {
    const Id array = node.operands[0];
    const Id subscript = node.subscripts()[0];
    Spread spread = divergence_.spread(subscript);
    Id first = first_lane_value(subscript);
    Id indices = value(subscript);
    // The lanes' copies of a private array are interleaved.
    if (function_[array].is_private) {
      first = b_.multiply(indices, b_.like(indices, lanes_.count));
      indices = b_.add(first, b_.convert(b_.type_of(first), lane_));
      spread = spread == Spread::uniform ? Spread::consecutive : Spread::varying;
    }
    if (spread == Spread::uniform || node.op == Op::update) require_a_lane();
    Node access = node;
    if (node.op == Op::load && spread == Spread::uniform) {
      access.operands[1] = indices;
    } else {
      const bool is_packet = spread == Spread::consecutive && node.op != Op::update;
      access.op = node.op == Op::load    ? (is_packet ? Op::load_packet : Op::gather)
                  : node.op == Op::store ? (is_packet ? Op::store_packet : Op::scatter)
                                         : Op::scatter_update;
      access.is_vector = true;
      if (node.op != Op::load) access.operands[1] = value(node.operands[1]);
      access.operands.back() = is_packet ? first : indices;
      access.operands.push_back(mask());
      if (node.op == Op::update)
        access.operands.push_back(node.is_team_wide ? b_.boolean(false) : lanes_.sharing.at(array));
      // A window of neighbours may be read whole, unless another thread is writing there.
      if (access.op == Op::gather && !written_.contains(array) && !function_[array].is_private)
        access.number = divergence_.likely_stride(subscript);
    }
    values_[id] = b_.append(std::move(access));
  }

  void atomic(Id id, const Node& node) {
    Node copy = node;
    for (Id& operand : copy.operands) operand = value(operand);
    copy.operands.push_back(mask());
    copy.op = Op::scatter_atomic;
    copy.is_vector = true;
    values_[id] = b_.append(std::move(copy));
  }

  void prefix(Id id, const Node& node) {
    const Id variable = node.operands[0];
    const Id amounts = b_.select(mask(), value(node.operands[1]), b_.constant(node.type, 0));
    const Id sums = b_.append(
        {.op = Op::lane_scan, .type = node.type, .operands = {amounts}, .is_vector = true});
    const Id old = b_.load(variable);
    values_[id] = b_.add(old, b_.subtract(sums, amounts));
    b_.store(variable, b_.add(old, lane_of(sums, b_.like(lane_, lanes_.count - 1))));
  }

  void check(const Node& node) {
    const Id failing = b_.both(mask(), b_.invert(value(node.operands[0])));
    b_.branch(any(failing), [&] {
      const Id lane = b_.pure(Op::first_lane, Scalar::i32, {failing});
      Node copy = node;
      for (Id& operand : copy.operands) operand = lane_of(value(operand), lane);
      copy.operands[0] = b_.boolean(false);
      b_.append(std::move(copy));
    });
  }

  void print(const Node& node) {
    b_.counted(b_.like(lane_, 0), b_.like(lane_, lanes_.count), [&](Id lane) {
      b_.branch(lane_of(mask(), lane), [&] {
        Node copy = node;
        for (Id& operand : copy.operands) operand = lane_of(value(operand), lane);
        b_.append(std::move(copy));
      });
    });
  }

  void ticket(Id id, const Node& node) {
    const auto counted = [&](Op op) {
      return b_.convert(node.type, b_.pure(op, Scalar::i32, {mask()}));
    };
    const Id next = b_.load(next_ticket_);
    values_[id] = b_.add(next, counted(Op::lane_rank));
    b_.store(next_ticket_, b_.add(next, counted(Op::lane_count)));
  }

  void exit(Id id, const Node& node) {
    auto target = std::find_if(open_.begin(), open_.end(),
                               [&](const Open& open) { return open.original == node.target(); });
    if (!divergence_.is_masked(id)) return b_.exit(target->copy);
    target->is_parked = true;
    for (auto inner = target + 1; inner != open_.end(); ++inner) {
      if (inner->alive != Id::none)
        b_.store(inner->alive, b_.both(b_.load(inner->alive), b_.invert(mask())));
    }
    b_.store(active_, b_.boolean(false));
    may_be_empty_ = true;
  }

  void branch(Id id, const Node& node) {
    const Id condition = value(node.operands[0]);
    const bool was_maybe_empty = may_be_empty_;
    const bool loses_lanes = !divergence_.escapes(id).empty();
    const Id entering = mask();
    if (divergence_.is_uniform(node.operands[0])) {
      const auto arm = [&](const Region& nodes) {
        may_be_empty_ = was_maybe_empty;
        statements(nodes);
      };
      b_.branch(
          condition, [&] { arm(node.body); }, [&] { arm(node.otherwise); });
      if (!loses_lanes) b_.store(active_, entering);
    } else {
      const Id first = masked_arm(id, node.body, b_.both(entering, condition));
      const Id second = masked_arm(id, node.otherwise, b_.both(entering, b_.invert(condition)));
      b_.store(active_, loses_lanes ? b_.either(first, second) : entering);
    }
    may_be_empty_ = was_maybe_empty || loses_lanes;
  }

  /// Gives the lanes that reach its end.
  Id masked_arm(Id branch, const Region& nodes, Id lanes) {
    b_.store(active_, lanes);
    may_be_empty_ = true;
    b_.scope(Op::block, [&](Id copy) {
      open_.push_back({branch, copy, Id::none, true});
      statements(nodes);
      open_.pop_back();
    });
    return always_exits(function_, nodes) ? b_.boolean(false) : mask();
  }

  void scope(Id id, const Node& node) {
    if (node.is_loop()) require_a_lane();
    const bool was_maybe_empty = may_be_empty_;
    const std::set<Id>& escapes = divergence_.escapes(id);
    const bool parks = divergence_.parks(id);
    const Id entering = mask();
    const Id alive = parks && !escapes.empty() ? b_.variable(entering, "alive", true) : Id::none;
    // The mask is the same in each round of a loop that no lane leaves alone.
    const bool keeps_mask = !parks && escapes.empty();
    const auto body = [&](Id copy, const Builder::Body& start) {
      for (Open& outer : open_)
        outer.is_parked = outer.is_parked || (node.is_loop() && escapes.contains(outer.original));
      open_.push_back({id, copy, alive, parks && node.is_loop()});
      if (keeps_mask) b_.store(active_, entering);
      if (start) start();
      statements(node.statements());
      if (node.is_loop()) require_a_lane();
      open_.pop_back();
    };
    if (node.op == Op::counted) {
      counted(node, body);
    } else {
      b_.scope(node.op, [&](Id copy) { body(copy, {}); });
    }
    if (alive != Id::none || escapes.empty())
      b_.store(active_, alive != Id::none ? b_.load(alive) : entering);
    may_be_empty_ = was_maybe_empty || !escapes.empty();
  }

  void counted(const Node& node, const std::function<void(Id, const Builder::Body&)>& body) {
    const Id index = node.body[0];
    const Id begin = function_[index].operands[0];
    const Id end = function_[index].operands[1];
    if (divergence_.is_uniform(begin) && divergence_.is_uniform(end)) {
      b_.scope(Op::counted, [&](Id copy) {
        Node own = function_[index];
        own.operands = {value(begin), value(end)};
        values_[index] = b_.append(std::move(own));
        body(copy, {});
      });
      return;
    }
    const Id rounds = b_.variable(b_.like(begin, 0), "round");
    b_.scope(Op::loop, [&](Id copy) {
      body(copy, [&] {
        const Id round = b_.load(rounds);
        b_.store(rounds, b_.add(round, b_.like(round, 1)));
        values_[index] = b_.add(value(begin), round);
        if (divergence_.spread(index) == Spread::consecutive)
          firsts_[index] = b_.add(first_lane_value(begin), round);
        b_.store(active_, b_.both(mask(), b_.less(values_[index], value(end))));
        may_be_empty_ = true;
        require_a_lane();
      });
    });
  }

  Builder& b_;
  Function& function_;
  Id loop_;
  const Lanes& lanes_;
  analysis::Divergence divergence_;
  std::set<Id> written_;
  Substitution values_;
  Substitution firsts_;  ///< lane 0 of each consecutive value
  std::vector<Open> open_;
  Id lane_ = Id::none;
  Id active_ = Id::none;
  Id next_ticket_ = Id::none;
  bool may_be_empty_ = false;
};

}  // namespace

void build_packet(Builder& builder, Id loop, const Lanes& lanes, Id first, Id mask) {
  Packet(builder, loop, lanes).build(first, mask);
}

}  // namespace treadle::passes
