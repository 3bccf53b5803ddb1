#include <algorithm>

#include "passes/atomics.hpp"
#include "passes/checks.hpp"
#include "passes/jam.hpp"
#include "passes/mapping.hpp"
#include "passes/phases.hpp"
#include "passes/prefix_look_back.hpp"
#include "passes/refill.hpp"
#include "passes/tallies.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

class ThreadMapper {
 public:
  explicit ThreadMapper(Kernel& kernel)
      : kernel_(kernel),
        schedule_(kernel.schedule),
        function_(kernel.function),
        b_(function_, function_.body) {
    b_.where = function_[kernel.loop].where;
  }

  void map(const Target& target, Variant variant) {
    const Surroundings around = take_apart(kernel_);
    for (const Id id : around.before) b_.place(id);
    const Space space(b_, kernel_.loop, variant);
    const auto built_in = [&](Op op) {
      return b_.convert(space.type, b_.pure(op, Scalar::i32, {}));
    };
    thread_ = built_in(Op::thread_index);
    group_ = built_in(Op::group_index);
    groups_ = built_in(Op::group_count);
    const Id thread = b_.pure(Op::thread_index, Scalar::i32, {});
    Collectives collectives(target, schedule_.group_size, thread);
    const std::size_t declarations_end = function_.body.size();
    Tallies tallies(b_, kernel_, target, variant);
    const bool refills = schedule_.refilled_loop != Id::none;
    if (refills) declare_tickets(space);
    // A thread that fails leaves this block, and still reaches the barriers after it.
    const Id work = b_.scope(Op::block, [&](Id self) {
      if (refills) return refill_lanes(b_, kernel_, space, Failure::ends_one_lane);
      const Id has_failed = b_.append({.op = Op::has_failed});
      if (!kernel_.descriptor.has_teams) {
        b_.exit_if(has_failed, self);
        return iterations(space);
      }
      size_register_arrays(function_, around.before, schedule_.group_size);
      b_.exit_if(collectives.any(b_, has_failed), self);
      kernel_.descriptor.has_group_an_iteration = target.has_large_grids() &&
                                                  variant == Variant::narrow && !tallies.any() &&
                                                  around.after.empty() && !has_scratch();
      teams(space, {target, schedule_.group_size, thread, collectives, lockstep_, self});
    });
    if (tallies.any()) b_.append({.op = Op::barrier});
    tallies.flush();
    for (const Id id : around.after) {
      const Node& node = function_[id];
      if (node.op != Op::update) {
        b_.place(id);
        continue;
      }
      const Id total = collectives.total(b_, node.combine, node.operands[1]);
      collectives.on_first(b_, [&] {
        atomically(b_, target, node.combine, node.operands[0], total, node.operands[2]);
      });
    }
    const auto opening = function_.body.begin() + static_cast<std::ptrdiff_t>(declarations_end);
    function_.body.insert(opening, collectives.declarations.begin(),
                          collectives.declarations.end());
    if (refills || tallies.any()) {
      function_.body.insert(std::find(function_.body.begin(), function_.body.end(), work),
                            function_.add({.op = Op::barrier}));
    }
    if (schedule_.group_size > 1) place_barriers(function_, lockstep_);
    tallies.lower_updates(function_[work].body);
    lower_tickets_and_scratch(function_[work].body);
    lower_checks(function_, work);
    KernelDescriptor& descriptor = kernel_.descriptor;
    descriptor.group_size = schedule_.group_size;
    descriptor.work_per_thread = schedule_.work_per_thread;
    descriptor.is_persistent = refills || tallies.any() || !around.after.empty();
    descriptor.takes_tickets = refills;
  }

 private:
  Id sum(Id a, Id b) { return b_.lossless(Op::add, a, b); }
  Id times(Id a, std::int64_t factor) { return b_.lossless(Op::multiply, a, b_.like(a, factor)); }

  void declare_tickets(const Space& space) {
    const Scalar type = integer_type(width_of(space.type), false);
    tickets_ = b_.append(
        {.op = Op::on_chip_array, .type = type, .operands = {b_.i64(1)}, .name = "tickets"});
    const Id zero = b_.like(thread_, 0);
    b_.branch(b_.equal(thread_, zero), [&] { b_.store_at(tickets_, b_.constant(type, 0), zero); });
  }

  void iteration(const Space& space, Id position) {
    Substitution copies = space.indices_at(b_, position);
    clone(b_, function_, function_[kernel_.loop].statements(), copies);
  }

  bool has_scratch() const {
    return std::ranges::any_of(kernel_.descriptor.arguments, [](const KernelArgument& argument) {
      return argument.role == KernelArgument::Role::scratch;
    });
  }

  /// `position`, unless teams wait for earlier ones: groups may start in any order.
  Id in_order_of_arrival(Id position) {
    const Id board = find_board(function_, function_[kernel_.loop].body);
    if (board == Id::none) return position;
    const Id one = b_.like(board, 1);
    const Id ticket = b_.append({.op = Op::atomic,
                                 .type = b_.type_of(one),
                                 .operands = {board, one, b_.like(position, 0)}});
    return b_.convert(b_.type_of(position), ticket);
  }

  void teams(const Space& space, const Team& team) {
    lockstep_.constructs.insert(team.work);
    const Id next = b_.variable(sum(space.begin, group_), "position");
    b_.scope(Op::loop, [&](Id self) {
      lockstep_.constructs.insert(lockstep_.outer_loop = self);
      const Id position = b_.load(next);
      b_.exit_if(b_.less_equal(space.end, position), self);
      Region statements;
      b_.inside(statements, [&] { iteration(space, in_order_of_arrival(position)); });
      map_phases(function_, statements, team);
      for (const Id id : statements) b_.place(id);
      if (kernel_.descriptor.has_group_an_iteration) return b_.exit(self);
      b_.store(next, sum(position, groups_));
    });
  }

  void iterations(const Space& space) {
    const std::int64_t size = schedule_.group_size;
    const Id own = sum(times(group_, size), thread_);
    if (schedule_.share == Schedule::Share::column)
      return columns(space, own, times(groups_, size));
    if (schedule_.share == Schedule::Share::run) return runs(space, own, times(groups_, size));
    const std::int64_t tile = size * schedule_.work_per_thread;
    each_in_tiles(b_, sum(sum(space.begin, times(group_, tile)), thread_), space.end,
                  times(groups_, tile), size, schedule_.work_per_thread,
                  [&](Id position) { iteration(space, position); });
  }

  struct RowOfThreads {
    Id lead;  ///< the idle ones before the first column
    Id slots;
  };

  /// Pads a wide row that does not start at 0, so that each warp starts at a multiple of 32.
  RowOfThreads padded_row(const Space& space) {
    const Id width = space.extents.back();
    const Id zero = b_.like(width, 0);
    if (function_.integer(space.firsts.back()) == 0) return {zero, width};
    const Id mask = b_.select(b_.less(width, b_.like(width, 1024)), zero, b_.like(width, 31));
    const Id lead = b_.both(b_.convert(space.type, space.firsts.back()), mask);
    return {lead, b_.both(sum(sum(lead, width), mask), b_.invert(mask))};
  }

  /// A thread takes one column of a few rows. It divides once, and reads a row that they share
  /// once.
  void columns(const Space& space, Id own, Id threads) {
    const int height = schedule_.work_per_thread;
    const std::size_t axis = space.indices.size() - 2;
    const auto plain = [&](Id value) {
      return b_.convert(integer_type(width_of(space.type), false), value);
    };
    const auto wide = [&](Id value) { return b_.convert(Scalar::i64, value); };
    const Id width = space.extents.back();
    const RowOfThreads padded = padded_row(space);
    const Id next = b_.variable(own, "slot");
    b_.scope(Op::loop, [&](Id self) {
      const Id slot = b_.load(next);
      const Id band =
          b_.convert(space.type, b_.apply(Op::divide, {plain(slot), plain(padded.slots)}));
      const Id across = b_.subtract(
          b_.subtract(slot, b_.lossless(Op::multiply, band, padded.slots)), padded.lead);
      const Id skipped = b_.lossless(Op::multiply, band, width);
      const Id corner = sum(times(wide(skipped), height), wide(space.begin));
      const Id top = sum(corner, wide(across));
      const Id bottom = sum(top, times(wide(width), height - 1));
      b_.exit_if(b_.less_equal(wide(space.end), corner), self);
      // From the start of the loop, the band and the slot already give the row and the column.
      const Id row = b_.variable(b_.multiply(band, b_.like(band, height)), "row");
      const Id column = b_.variable(across, "column");
      b_.branch(b_.not_equal(space.begin, b_.like(band, 0)), [&] {
        const Id position = plain(top);
        b_.store(row, b_.convert(space.type, b_.apply(Op::divide, {position, plain(width)})));
        b_.store(column, b_.convert(space.type, b_.apply(Op::remainder, {position, plain(width)})));
      });
      Ids offsets = space.offsets_at(b_, b_.load(row), axis + 1);
      offsets.push_back(b_.load(column));
      const Id is_in_plane =
          b_.less(sum(offsets[axis], b_.like(band, height - 1)), space.extents[axis]);
      const auto whole = [&] {
        std::vector<Substitution> rows(height, space.indices_at(b_, offsets));
        for (int i = 1; i < height; ++i) {
          rows[i][space.indices[axis]] =
              space.index_at(b_, axis, sum(offsets[axis], b_.like(band, i)));
        }
        jam(b_, function_[kernel_.loop].statements(), rows);
      };
      const auto work = [&] {
        b_.branch(b_.both(is_in_plane, b_.less(bottom, wide(space.end))), whole, [&] {
          b_.stride(top, b_.min(sum(bottom, b_.i64(1)), wide(space.end)), wide(width),
                    [&](Id position) { iteration(space, b_.convert(space.type, position)); });
        });
      };
      padded.slots == width ? work() : void(b_.branch(b_.less(plain(across), plain(width)), work));
      b_.store(next, sum(slot, threads));
    });
  }

  /// A thread takes an aligned run of iterations, whose elements make one wide access.
  void runs(const Space& space, Id own, Id threads) {
    const int length = schedule_.work_per_thread;
    const Id first_run = b_.apply(Op::divide, {space.begin, b_.like(own, length)});
    const Id last_run =
        b_.apply(Op::divide, {sum(space.end, b_.like(own, length - 1)), b_.like(own, length)});
    b_.stride(sum(first_run, own), last_run, threads, [&](Id run) {
      const Id first = times(run, length);
      const Id end = sum(first, b_.like(first, length));
      const auto whole = [&] {
        std::vector<Substitution> copies(length);
        for (int i = 0; i < length; ++i)
          copies[i] = space.indices_at(b_, sum(first, b_.like(first, i)));
        jam(b_, function_[kernel_.loop].statements(), copies);
      };
      b_.branch(b_.both(b_.less_equal(space.begin, first), b_.less_equal(end, space.end)), whole,
                [&] {
                  b_.counted(b_.max(first, space.begin), b_.min(end, space.end),
                             [&](Id position) { iteration(space, position); });
                });
    });
  }

  /// A group's tickets are every so many positions, so that each gets a fair sample of them. The
  /// threads' parts of scratch memory are interleaved, so that neighbours' accesses coalesce.
  void lower_tickets_and_scratch(Region& work) {
    rewrite(function_, work, [&](Builder& b, Id id, Node& node) {
      if (node.op == Op::ticket) {
        const Id one = b.constant(b.type_of(tickets_), 1);
        const Id taken = b.append({.op = Op::atomic,
                                   .type = b.type_of(one),
                                   .operands = {tickets_, one, b.like(thread_, 0)}});
        return b.add(b.multiply(b.convert(node.type, taken), groups_),
                     b.add(node.operands[0], group_));
      }
      if (node.is_access() && b[node.operands[0]].is_scratch) {
        const Id length = b.convert(b.type_of(group_), b[node.operands[0]].operands[0]);
        node.operands.back() = b.add(b.multiply(length, group_), node.operands.back());
      }
      if (node.is_access() && b[node.operands[0]].is_private &&
          b[node.operands[0]].op == Op::array_parameter) {
        const Id size = b.like(thread_, schedule_.group_size);
        const Id groups_before = b.add(b.multiply(node.operands.back(), groups_), group_);
        node.operands.back() = b.add(b.multiply(groups_before, size), thread_);
      }
      return id;
    });
  }

  Kernel& kernel_;
  const Schedule& schedule_;
  Function& function_;
  Builder b_;
  Id thread_ = Id::none;
  Id group_ = Id::none;
  Id groups_ = Id::none;
  Id tickets_ = Id::none;
  Lockstep lockstep_;
};

}  // namespace

void map_to_threads(Kernel& kernel, const Target& target, Variant variant) {
  ThreadMapper(kernel).map(target, variant);
}

}  // namespace treadle::passes
