#include "passes/checks.hpp"
#include "passes/mapping.hpp"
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
    Tallies tallies(b_, kernel_, target);
    const bool refills = schedule_.refilled_loop != Id::none;
    if (refills) declare_tickets(space);
    if (refills || tallies.any()) b_.append({.op = Op::barrier});
    // A thread that fails leaves this block, and still reaches the barriers after it.
    const Id work = b_.scope(Op::block, [&](Id self) {
      if (refills) return refill_lanes(b_, kernel_, space, Failure::ends_one_lane);
      b_.exit_if(b_.append({.op = Op::has_failed}), self);
      tiles(space);
    });
    tallies.lower_updates(function_[work].body);
    lower_tickets_and_scratch(function_[work].body);
    if (tallies.any()) b_.append({.op = Op::barrier});
    tallies.flush();
    for (const Id id : around.after) {
      if (function_[id].op == Op::update) {
        tallies.join_group(function_[id]);
      } else {
        b_.place(id);
      }
    }
    lower_checks(function_, work);
    KernelDescriptor& descriptor = kernel_.descriptor;
    descriptor.group_size = schedule_.group_size;
    descriptor.work_per_thread = schedule_.work_per_thread;
    descriptor.is_persistent = refills || tallies.any() || !around.after.empty();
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

  /// A group takes a tile of neighbouring iterations at a time.
  void tiles(const Space& space) {
    const std::int64_t size = schedule_.group_size;
    const std::int64_t tile = size * schedule_.work_per_thread;
    const Id first = sum(sum(space.begin, times(group_, tile)), thread_);
    b_.stride(first, space.end, times(groups_, tile), [&](Id position) {
      if (tile == size) return iteration(space, position);
      const Id last = sum(position, b_.like(position, tile - size));
      const auto unrolled = [&] {
        for (std::int64_t offset = 0; offset < tile; offset += size)
          iteration(space, sum(position, b_.like(position, offset)));
      };
      b_.branch(b_.less(last, space.end), unrolled, [&] {
        b_.stride(position, space.end, b_.like(position, size),
                  [&](Id each) { iteration(space, each); });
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
};

}  // namespace

void map_to_threads(Kernel& kernel, const Target& target, Variant variant) {
  ThreadMapper(kernel).map(target, variant);
}

}  // namespace treadle::passes
