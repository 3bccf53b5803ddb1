#include "passes/counting.hpp"

#include <algorithm>
#include <utility>

#include "analysis/divergence.hpp"
#include "ir/traverse.hpp"
#include "passes/pipeline.hpp"

namespace treadle::passes {
namespace {

using namespace ir;
using Role = KernelArgument::Role;

constexpr std::int64_t cache_line_bytes = 64;

/// The values that reach a result or a decision, and so are more than indexing.
SideTable<bool> find_data(const Function& function) {
  Ids pending;
  SideTable<Ids> stored;
  walk(function, function.body, [&](Id id, const Node& node) {
    if (node.op == Op::store && function[node.operands[0]].op == Op::variable) {
      stored[node.operands[0]].push_back(node.operands[1]);
    } else if (node.is_access() && node.op != Op::load) {
      pending.push_back(node.operands[1]);
    } else if (node.op == Op::branch) {
      pending.push_back(node.operands[0]);
    } else if (is_arithmetic(node.op) && is_float(node.type)) {
      pending.push_back(id);
    }
  });
  SideTable<bool> is_data;
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    if (std::exchange(is_data[id], true)) continue;
    const Node& node = function[id];
    if (node.op == Op::load) pending.push_back(node.operands[0]);
    if (is_arithmetic(node.op) || node.op == Op::variable)
      pending.insert(pending.end(), node.operands.begin(), node.operands.end());
    pending.insert(pending.end(), stored[id].begin(), stored[id].end());
  }
  return is_data;
}

class Instrumenter {
 public:
  Instrumenter(Counting& counting, const std::vector<Origin>& origins, const Target& target)
      : counting_(counting),
        kernel_(counting.twin),
        function_(kernel_.function),
        origins_(origins),
        target_(target),
        is_data_(find_data(function_)),
        top_(function_, declarations_) {}

  void instrument() {
    loop(kernel_.loop, !kernel_.descriptor.has_teams && !kernel_.schedule.is_scalar);
    const Id counters =
        add_argument({.role = Role::accumulate, .type = Scalar::u64, .name = "counters"},
                     {top_.i64(std::ssize(totals_))});
    kernel_.descriptor.arguments.push_back(
        {.role = Role::sharing, .type = Scalar::i32, .name = "sharing"});
    Region& body = function_.body;
    body.insert(std::ranges::find(body, kernel_.loop), declarations_.begin(), declarations_.end());
    Builder end(function_, body);
    for (std::int64_t i = 0; i < std::ssize(totals_); ++i) {
      const Id place = end.i64(i);
      end.update(Op::add, counters, end.load(totals_[i]), {&place, 1});
    }
  }

 private:
  /// Of the parallel loop whose neighbouring iterations run in step.
  using Lanes = analysis::Divergence;

  Id add_argument(KernelArgument argument, Ids extents) {
    const Id array = top_.append({.op = Op::array_parameter,
                                  .type = argument.type,
                                  .operands = target_.has_groups() ? Ids() : std::move(extents),
                                  .number = kernel_.descriptor.arguments.size(),
                                  .name = argument.name});
    kernel_.descriptor.arguments.push_back(std::move(argument));
    return array;
  }

  void count(Builder& b, Id condition, std::vector<Weights> weights) {
    const Id zero = b.constant(Scalar::u64, 0);
    totals_.push_back(top_.variable(zero, "count"));
    counting_.counters.push_back(std::move(weights));
    b.update(Op::add, totals_.back(), b.select(condition, b.like(zero, 1), zero));
  }

  Location line_of(const Node& node) const {
    const Location& loop = function_[kernel_.loop].where;
    Location line = node.where.file != nullptr ? node.where : loop;
    while (line.file != loop.file && line.origin > 1) line = origins_[line.origin].where;
    return line;
  }

  void loop(Id id, bool has_lanes) {
    Node& node = function_[id];
    std::optional<Lanes> lanes;
    if (has_lanes) lanes.emplace(function_, id);
    statements(node.body, lanes ? &*lanes : nullptr);
  }

  /// Each run of straight code is counted once, at its end.
  void statements(Region& region, Lanes* lanes) {
    Builder b(function_, region);
    std::vector<Weights> run;
    for (const Id id : std::exchange(region, {})) {
      Node& node = function_[id];
      if (node.effect() == Effect::controls || node.op == Op::exit)
        count_run(b, std::exchange(run, {}), lanes != nullptr);
      b.place(id);
      b.where = node.where;
      if (node.op == Op::parallel) {
        loop(id, true);
      } else if (node.effect() == Effect::controls) {
        statements(node.body, lanes);
        statements(node.otherwise, lanes);
      } else if (const Weights weights = weigh(b, id, lanes); weights.active > 0) {
        run.push_back(weights);
      }
    }
    count_run(b, std::move(run), lanes != nullptr);
  }

  void count_run(Builder& b, std::vector<Weights> run, bool has_lanes) {
    if (run.empty()) return;
    const int width = target_.dialect == Target::Dialect::opencl || !has_lanes ? 0
                      : target_.has_groups()                                   ? target_.warp
                                                                               : target_.lanes;
    std::vector<Weights> issued;
    for (Weights& weights : run) {
      issued.push_back({.where = weights.where, .issued = weights.active * width});
      if (width == 0) weights.active = 0;
    }
    count(b, b.boolean(true), std::move(run));
    if (width > 0) count(b, b.append({.op = Op::leads}), std::move(issued));
  }

  Weights weigh(Builder& b, Id id, Lanes* lanes) {
    const Node& node = function_[id];
    Weights weights{line_of(node)};
    int& operations = node.type == Scalar::f32   ? weights.f32
                      : node.type == Scalar::f64 ? weights.f64
                                                 : weights.integer;
    if (node.op == Op::select || node.op == Op::convert) {
      weights.integer = is_data_[id] ? 1 : 0;
    } else if (is_arithmetic(node.op)) {
      const bool is_free = node.op == Op::bitcast ||
                           (is_float(node.type) && (node.op == Op::negate || node.op == Op::abs));
      operations = is_free || !is_data_[id] ? 0 : node.op == Op::fma ? 2 : 1;
    } else if (node.is_access()) {
      operations = node.op >= Op::update ? 1 : 0;
      const Node& storage = function_[node.operands[0]];
      if (storage.op == Op::array_parameter && !node.is_look_back() &&
          kernel_.descriptor.arguments[storage.number].is_array()) {
        access(b, node, lanes, weights);
      }
    }
    weights.active = weights.f32 + weights.f64 + weights.integer + weights.bytes > 0 ? 1 : 0;
    return weights;
  }

  void access(Builder& b, const Node& node, Lanes* lanes, Weights& weights) {
    using Use = Footprint::Use;
    const Node& array = function_[node.operands[0]];
    const Id index = node.subscripts()[0];
    const int size = static_cast<int>(size_of(array.type));
    const Use use = node.op == Op::load    ? Use::read
                    : node.op == Op::store ? Use::written
                                           : Use::updated;
    weights.bytes = use == Use::updated ? 2 * size : size;
    // A CPU's threads accumulate into copies of their own.
    weights.atomics = node.is_atomic() || (use == Use::updated && target_.has_groups()) ? 1 : 0;
    auto [found, is_new] = footprints_.try_emplace({array.number, use});
    if (is_new) {
      found->second = {
          add_argument({.role = Role::modify, .type = Scalar::u8, .name = "used"}, array.operands),
          counting_.footprints.size()};
      counting_.footprints.push_back({array.number, use});
    }
    counting_.footprints[found->second.second].takes_atomics |= weights.atomics > 0;
    b.store_at(found->second.first, b.constant(Scalar::u8, 1), index);
    if (lanes == nullptr || lanes->spread(index) != analysis::Spread::varying) return;
    Substitution known;
    if (const Id next = in_next_lane(b, index, *lanes, known); next != Id::none) {
      const Id distance = b.apply(Op::abs, {b.subtract(next, index)});
      count(b, b.less_equal(b.like(index, cache_line_bytes / size), distance),
            {{.where = weights.where, .strided_bytes = weights.bytes}});
    }
  }

  /// The value that the neighbouring iteration has, or none if that depends on data.
  Id in_next_lane(Builder& b, Id id, Lanes& lanes, Substitution& known) {
    const Node& node = function_[id];
    if (lanes.is_uniform(id)) return id;
    if (lanes.spread(id) == analysis::Spread::consecutive) return b.add(id, b.like(id, 1));
    if (known.contains(id)) return known[id];
    const bool divides = node.op == Op::divide || node.op == Op::remainder;
    if (!is_arithmetic(node.op) || (divides && !lanes.is_uniform(node.operands[1])))
      return Id::none;
    Ids operands;
    for (const Id operand : node.operands) {
      operands.push_back(in_next_lane(b, operand, lanes, known));
      if (operands.back() == Id::none) return known[id] = Id::none;
    }
    return known[id] = b.pure(node.op, node.type, std::move(operands));
  }

  Counting& counting_;
  Kernel& kernel_;
  Function& function_;
  const std::vector<Origin>& origins_;
  const Target& target_;
  SideTable<bool> is_data_;
  Region declarations_;
  Builder top_;
  Ids totals_;  ///< a variable for each counter
  std::map<std::pair<Bits, Footprint::Use>, std::pair<Id, std::size_t>> footprints_;
};

}  // namespace

Counting counting_twin(const Kernel& kernel, const std::vector<Origin>& origins,
                       const Target& target, Variant variant) {
  Counting counting{kernel};
  Schedule schedule = finish_kernel(kernel, target, variant).schedule;
  // A loop that legalising has made has another number in the twin.
  if (static_cast<std::size_t>(schedule.refilled_loop) >= kernel.function.size())
    schedule.refilled_loop = Id::none;
  counting.twin.schedule = schedule;
  Instrumenter(counting, origins, target).instrument();
  counting.twin = finish_kernel(std::move(counting.twin), target, variant, schedule);
  return counting;
}

}  // namespace treadle::passes
