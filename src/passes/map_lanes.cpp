#include "passes/checks.hpp"
#include "passes/mapping.hpp"
#include "passes/packet.hpp"
#include "passes/refill.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

class LaneMapper {
 public:
  LaneMapper(Kernel& kernel, const Target& target)
      : kernel_(kernel),
        function_(kernel.function),
        lanes_(target.lanes),
        b_(function_, function_.body) {
    b_.where = function_[kernel.loop].where;
  }

  void map(Variant variant) {
    const Surroundings around = take_apart(kernel_);
    for (const Id id : around.before) declare(id);
    const Space space(b_, kernel_.loop, variant);
    const Id work = b_.scope(Op::block, [&](Id) {
      if (kernel_.schedule.refilled_loop != Id::none) return refilled(space);
      rows(space);
    });
    for (const Id id : around.after) {
      if (function_[id].op == Op::update) function_[id].op = Op::atomic;
      b_.place(id);
    }
    lower_checks(function_, work);
  }

 private:
  void declare(Id id) {
    Node& node = function_[id];
    if (node.is_private) node.operands[0] = b_.multiply(node.operands[0], b_.i64(lanes_));
    b_.place(id);
    if (node.op != Op::array_parameter ||
        kernel_.descriptor.arguments[node.number].role != KernelArgument::Role::accumulate) {
      return;
    }
    const Id flag = b_.append({.op = Op::parameter,
                               .type = Scalar::i32,
                               .number = kernel_.sharing_slot(id),
                               .name = "sharing"});
    sharing_[id] = b_.not_equal(flag, b_.like(flag, 0));
  }

  /// Runs `packets` with a total a lane for each variable that `loop` accumulates, and joins those.
  void with_lanes(Id loop, const std::function<void(LaneLoop&)>& packets) {
    LaneLoop lanes{loop, lanes_, analysis::Divergence(function_, loop), {}, sharing_};
    std::map<Id, Op> combines;
    walk(function_, function_[loop].body, [&](Id, const Node& node) {
      if (node.op == Op::update && node.subscripts().empty())
        combines[node.operands[0]] = node.combine;
    });
    for (const auto& [variable, combine] : combines) {
      const Scalar type = b_.type_of(variable);
      lanes.totals[variable] =
          b_.variable(b_.constant(type, identity(combine, type)), b_[variable].name, true);
    }
    packets(lanes);
    for (const auto& [variable, combine] : combines) {
      const Id joined = b_.append({.op = Op::reduce_lanes,
                                   .type = b_.type_of(variable),
                                   .operands = {b_.load(lanes.totals[variable])},
                                   .combine = combine});
      b_.update_in_order(combine, variable, joined);
    }
  }

  void refilled(const Space& space) {
    const Id zero = b_.number(Scalar::i32, 0);
    Region aside;
    Id loop = Id::none;
    b_.inside(aside, [&] {
      loop = b_.parallel({zero}, {b_.like(zero, lanes_)}, [&](const Ids&) {
        refill_lanes(b_, kernel_, space, Failure::ends_the_kernel);
      });
    });
    with_lanes(loop, [&](LaneLoop& lanes) { build_packet(b_, lanes, zero, b_.boolean(true)); });
  }

  /// The positions from `begin` to `end` are a run of rows, the first and last perhaps partial.
  void rows(const Space& space) {
    const std::size_t last = space.indices.size() - 1;
    const Id next = b_.variable(space.begin, "position");
    b_.scope(Op::loop, [&](Id each_row) {
      const Id position = b_.load(next);
      const Ids offsets = space.offsets_at(b_, position);
      const Id count =
          b_.min(b_.subtract(space.extents[last], offsets[last]), b_.subtract(space.end, position));
      Substitution copies;
      for (std::size_t axis = 0; axis < last; ++axis) {
        copies[space.indices[axis]] = space.index_at(b_, axis, offsets[axis]);
      }
      const Id row = function_.add({.op = Op::parallel, .number = 1});
      b_.inside(function_[row].body, [&] {
        clone(b_, function_, std::span(function_[kernel_.loop].body).subspan(last), copies);
      });
      with_lanes(row, [&](LaneLoop& lanes) {
        packets(lanes, space.index_at(b_, last, offsets[last]), count);
      });
      b_.store(next, b_.add(position, count));
      b_.exit_if(last == 0 ? b_.boolean(true) : b_.equal(b_.load(next), space.end), each_row);
    });
  }

  /// `count`, at least 1, iterations from the index `first` on.
  void packets(LaneLoop& loop, Id first, Id count) {
    const Id width = b_.like(count, lanes_);
    const Id done = b_.variable(b_.like(count, 0), "done");
    const auto left = [&] { return b_.subtract(count, b_.load(done)); };
    const auto packet = [&](bool is_full) {
      const Id lane = b_.pure(Op::lane_index, Scalar::i32, {});
      const Id mask = is_full ? b_.boolean(true)
                              : b_.less(lane, b_.convert(Scalar::i32, b_.min(left(), width)));
      build_packet(b_, loop, b_.add(first, b_.convert(b_.type_of(first), b_.load(done))), mask);
      b_.store(done, b_.add(b_.load(done), width));
    };
    const bool has_full_packets = kernel_.schedule.has_full_packets;
    b_.scope(Op::loop, [&](Id self) {
      b_.exit_if(b_.less(left(), has_full_packets ? width : b_.like(count, 1)), self);
      packet(has_full_packets);
    });
    if (has_full_packets) b_.branch(b_.less(b_.load(done), count), [&] { packet(false); });
  }

  Kernel& kernel_;
  Function& function_;
  int lanes_;
  Builder b_;
  Substitution sharing_;
};

}  // namespace

void map_to_lanes(Kernel& kernel, const Target& target, Variant variant) {
  LaneMapper(kernel, target).map(variant);
}

}  // namespace treadle::passes
