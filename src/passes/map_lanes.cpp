#include <utility>

#include "passes/addresses.hpp"
#include "passes/checks.hpp"
#include "passes/counters.hpp"
#include "passes/jam.hpp"
#include "passes/mapping.hpp"
#include "passes/prefetch.hpp"
#include "passes/refill.hpp"
#include "passes/rows.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

class LaneMapper {
 public:
  LaneMapper(Kernel& kernel, const Target& target)
      : kernel_(kernel),
        function_(kernel.function),
        b_(function_, function_.body),
        lanes_{.count = target.lanes, .jammed = kernel.schedule.jammed_packets} {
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
  bool has_lanes() const { return !kernel_.descriptor.has_teams && !kernel_.schedule.is_scalar; }

  void declare(Id id) {
    Node& node = function_[id];
    if (node.is_private) node.operands[0] = b_.multiply(node.operands[0], b_.i64(lanes_.count));
    b_.place(id);
    if (node.op != Op::array_parameter ||
        kernel_.descriptor.arguments[node.number].role != KernelArgument::Role::accumulate) {
      return;
    }
    const Id flag = b_.append({.op = Op::parameter,
                               .type = Scalar::i32,
                               .number = kernel_.sharing_slot(id),
                               .name = "sharing"});
    lanes_.sharing[id] = b_.not_equal(flag, b_.like(flag, 0));
  }

  /// Runs `packets` with a total a lane for each variable that `loop` accumulates, and joins those.
  void with_totals(Id loop, const Builder::Body& packets) {
    std::map<Id, Op> combines;
    walk(function_, function_[loop].body, [&](Id, const Node& node) {
      if (node.op == Op::update && node.subscripts().empty())
        combines[node.operands[0]] = node.combine;
    });
    for (const auto& [variable, combine] : combines) {
      const Scalar type = b_.type_of(variable);
      lanes_.totals[variable] =
          b_.variable(b_.constant(type, identity(combine, type)), b_[variable].name, true);
    }
    packets();
    for (const auto& [variable, combine] : combines) {
      const Id joined = b_.append({.op = Op::reduce_lanes,
                                   .type = b_.type_of(variable),
                                   .operands = {b_.load(lanes_.totals[variable])},
                                   .combine = combine});
      b_.update_in_order(combine, variable, joined);
    }
  }

  void refilled(const Space& space) {
    const Id zero = b_.number(Scalar::i32, 0);
    Region aside;
    Id loop = Id::none;
    b_.inside(aside, [&] {
      loop = b_.parallel({zero}, {b_.like(zero, lanes_.count)}, [&](const Ids&) {
        refill_lanes(b_, kernel_, space, Failure::ends_the_kernel);
      });
    });
    with_totals(loop, [&] { build_packet(b_, loop, lanes_, zero, b_.boolean(true)); });
  }

  /// A loop over the last range of `loop`, with its body once for each of `rows`, which give the
  /// other indices their values.
  Id row_of(Id loop, std::vector<Substitution> rows) {
    const Id index = function_[loop].indices().back();
    const Id row = function_.add({.op = Op::parallel, .number = 1});
    b_.inside(function_[row].body, [&] {
      const Id copy = b_.append(function_[index]);
      for (Substitution& values : rows) values[index] = copy;
      if (rows.size() > 1) return jam(b_, function_[loop].statements(), rows);
      clone(b_, function_, function_[loop].statements(), rows[0]);
    });
    return row;
  }

  /// Whether `count` whole rows of one plane lie between `position` and the end.
  Id starts_whole_rows(const Space& space, Id position, const Ids& offsets, int count) {
    const std::size_t last = offsets.size() - 1;
    const Id rows = b_.like(position, count);
    const Id room = b_.apply(Op::divide, {b_.subtract(space.end, position), rows});
    return b_.both(b_.both(b_.equal(offsets[last], b_.like(position, 0)),
                           b_.less_equal(space.extents[last], room)),
                   b_.less_equal(rows, b_.subtract(space.extents[last - 1], offsets[last - 1])));
  }

  /// The positions from `begin` to `end` are a run of rows, the first and last perhaps partial.
  void rows(const Space& space) {
    const std::size_t last = space.indices.size() - 1;
    const Id above = space.indices[last == 0 ? 0 : last - 1];
    const int factor =
        last > 0 && has_lanes() && shares_packets(function_, function_[kernel_.loop], above)
            ? jam_factor(function_, kernel_.loop, above, lanes_)
            : 1;
    const Id next = b_.variable(space.begin, "position");
    const auto each_row = [&](Id self) {
      const Id position = b_.load(next);
      const Ids offsets = space.offsets_at(b_, position);
      const Id count =
          b_.min(b_.subtract(space.extents[last], offsets[last]), b_.subtract(space.end, position));
      Substitution values;
      for (std::size_t axis = 0; axis < last; ++axis) {
        values[space.indices[axis]] = space.index_at(b_, axis, offsets[axis]);
      }
      const Id first = space.index_at(b_, last, offsets[last]);
      const auto one_row = [&] {
        if (has_lanes()) {
          map_row(b_, row_of(kernel_.loop, {values}), first, count, lanes_);
        } else {
          one_at_a_time(space, values, offsets[last], b_.add(offsets[last], count));
        }
        b_.store(next, b_.add(position, count));
      };
      const auto several_rows = [&] {
        std::vector<Substitution> rows(factor, values);
        for (int i = 1; i < factor; ++i) {
          rows[i][space.indices[last - 1]] = space.index_at(
              b_, last - 1, b_.lossless(Op::add, offsets[last - 1], b_.like(count, i)));
        }
        map_row(b_, row_of(kernel_.loop, rows), first, count, lanes_);
        b_.store(next, b_.add(position, b_.multiply(count, b_.like(count, factor))));
      };
      if (factor == 1) {
        one_row();
      } else {
        b_.branch(starts_whole_rows(space, position, offsets, factor), several_rows, one_row);
      }
      b_.exit_if(last == 0 ? b_.boolean(true) : b_.equal(b_.load(next), space.end), self);
    };
    if (!has_lanes()) return static_cast<void>(b_.scope(Op::loop, each_row));
    with_totals(kernel_.loop, [&] { b_.scope(Op::loop, each_row); });
  }

  void one_at_a_time(const Space& space, const Substitution& values, Id begin, Id end) {
    const std::size_t last = space.indices.size() - 1;
    const int depth = kernel_.schedule.work_per_thread;
    const auto run = [&] {
      each_in_tiles(b_, begin, end, b_.like(begin, depth), 1, depth, [&](Id offset) {
        Substitution copies = values;
        copies[space.indices[last]] = space.index_at(b_, last, offset);
        Region nodes;
        b_.inside(nodes,
                  [&] { clone(b_, function_, function_[kernel_.loop].statements(), copies); });
        scalar_code(nodes);
      });
    };
    if (!kernel_.schedule.is_scalar) return run();
    // The usual case has a loop of its own, with no test in it.
    Id is_any_shared = b_.boolean(false);
    for (const auto& entry : lanes_.sharing) is_any_shared = b_.either(is_any_shared, entry.second);
    b_.branch(is_any_shared, run, [&] {
      const Substitution sharing = lanes_.sharing;
      for (auto& entry : lanes_.sharing) entry.second = b_.boolean(false);
      run();
      lanes_.sharing = sharing;
    });
  }

  /// Places the code of one outer iteration, with its inner loops on the lanes.
  void scalar_code(const Region& nodes) {
    for (const Id id : nodes) {
      Node& node = function_[id];
      b_.where = node.where;
      if (node.op == Op::parallel) {
        const Space space = Space::of_inner(b_, id);
        b_.branch(b_.less(b_.like(space.end, 0), space.end),
                  [&] { with_totals(id, [&] { inner_ranges(id, space, {}); }); });
      } else if (node.op == Op::update) {
        scalar_update(node);
      } else {
        b_.place(id);
        for (Region* region : {&node.body, &node.otherwise}) {
          const Region old = std::exchange(*region, {});
          b_.inside(*region, [&] { scalar_code(old); });
        }
      }
    }
  }

  void scalar_update(Node update) {
    const auto alone = [&] {
      b_.update_in_order(update.combine, update.operands[0], update.operands[1],
                         update.subscripts());
    };
    if (update.subscripts().empty()) return alone();
    update.op = Op::atomic;
    b_.branch(
        lanes_.sharing.at(update.operands[0]), [&] { b_.append(update); }, alone);
  }

  /// `values` has the indices that loops around this place run over.
  void inner_ranges(Id loop, const Space& space, const Substitution& values) {
    const std::size_t axis = values.size();
    const std::size_t last = space.indices.size() - 1;
    const auto with = [&](Id offset) {
      Substitution more = values;
      more[space.indices[axis]] = space.index_at(b_, axis, offset);
      return more;
    };
    const auto row = [&](const std::vector<Substitution>& rows) {
      map_row(b_, row_of(loop, rows), space.firsts[last], space.extents[last], lanes_);
    };
    if (axis == last) return row({values});
    const Id extent = space.extents[axis];
    const int factor =
        axis + 1 == last ? jam_factor(function_, loop, space.indices[axis], lanes_) : 1;
    Id first = b_.like(extent, 0);
    if (factor > 1) {
      const Id step = b_.like(extent, factor);
      const Id tiles = b_.apply(Op::divide, {extent, step});
      b_.counted(first, tiles, [&](Id tile) {
        std::vector<Substitution> rows(factor);
        for (int i = 0; i < factor; ++i)
          rows[i] = with(b_.lossless(Op::add, b_.multiply(tile, step), b_.like(tile, i)));
        row(rows);
      });
      first = b_.multiply(tiles, step);
    }
    if (first != extent)
      b_.counted(first, extent, [&](Id offset) { inner_ranges(loop, space, with(offset)); });
  }

  Kernel& kernel_;
  Function& function_;
  Builder b_;
  Lanes lanes_;
};

}  // namespace

void map_to_lanes(Kernel& kernel, const Target& target, Variant variant) {
  if (kernel.descriptor.has_teams) prefetch_across_phases(kernel.function, kernel.loop);
  if (kernel.schedule.refilled_loop == ir::Id::none) twin_counters(kernel.function, kernel.loop);
  LaneMapper(kernel, target).map(variant);
  prefetch_ahead_of_cursors(kernel.function);
  widen_addresses(kernel.function);
}

}  // namespace treadle::passes
