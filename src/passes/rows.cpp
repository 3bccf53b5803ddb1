#include "passes/rows.hpp"

#include <algorithm>
#include <bit>

#include "analysis/cost.hpp"
#include "passes/interior.hpp"
#include "passes/jam.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

// In nodes. A mask costs little beside much other work, and each copy takes time to compile.
constexpr std::size_t max_full_packet = 400;
constexpr std::size_t max_interior_packet = 1500;
constexpr std::size_t max_jammed_packet = 600;
/// Aligning its stores costs a row one more packet, and gains only where memory sets the pace.
constexpr double max_aligned_cost = 400;
constexpr std::int64_t least_aligned_packets = 8;

/// A loop whose iteration is `factor` of those of `row`, a packet apart.
Id jammed(Builder& b, Id row, int factor, int lanes) {
  const Id index = b[row].body[0];
  Region aside;
  b.inside(aside, [&] {
    b.parallel({b[index].operands[0]}, {b[index].operands[1]}, [&](const Ids& at) {
      std::vector<Substitution> copies(factor);
      for (std::int64_t i = 0; i < factor; ++i)
        copies[i][index] = b.lossless(Op::add, at[0], b.like(index, i * lanes));
      jam(b, b[row].statements(), copies);
    });
  });
  return aside[0];
}

/// Gathers keep the processor busy, so there is no latency left to hide.
bool has_gathers(const Function& function, Id loop) {
  analysis::Divergence divergence(function, loop);
  return contains(function, function[loop].body, [&](const Node& node) {
    return node.op == Op::load && !node.subscripts().empty() &&
           function.constant_count(node.operands[0]).value_or(INT64_MAX) > 32 &&
           divergence.spread(node.subscripts()[0]) == analysis::Spread::varying &&
           divergence.likely_stride(node.subscripts()[0]) == 0;
  });
}

/// How many iterations from `first` the first plain store of `row` is aligned to a packet, or none.
Id steps_to_alignment(Builder& b, Id row, Id first, int lanes) {
  const Function& function = b.function;
  const Node& loop = function[row];
  if (analysis::cost_of(function, loop.body) > max_aligned_cost) return Id::none;
  analysis::Divergence divergence(function, row);
  const std::set<Id> inside = nodes_in(function, loop.body);
  Substitution copies{{loop.body[0], first}};
  for (const Id id : loop.statements()) {
    const Node& node = function[id];
    const auto is_known = [&](Id value) {
      return copies.contains(value) || !inside.contains(value);
    };
    if (is_arithmetic(node.op) && is_integer(node.type) && node.op != Op::divide &&
        node.op != Op::remainder && std::ranges::all_of(node.operands, is_known)) {
      clone(b, function, {&id, 1}, copies);
    } else if (node.op == Op::store && function[node.operands[0]].op == Op::array_parameter &&
               !function[node.operands[0]].is_private && copies.contains(node.operands[2]) &&
               divergence.spread(node.operands[2]) == analysis::Spread::consecutive) {
      const Id position = copies[node.operands[2]];
      return b.both(b.apply(Op::negate, {position}), b.like(position, lanes - 1));
    }
  }
  return Id::none;
}

}  // namespace

int jam_factor(const Function& function, Id loop, Id index, const Lanes& lanes) {
  const int carried = carried_when_jammed(function, function[loop], index);
  if (carried > 0 && lanes.jammed > 0) return lanes.jammed;
  if (carried == 0 || has_gathers(function, loop)) return 1;
  const std::size_t registers = lanes.count == 16 ? 16 : 8;
  const std::size_t room = max_jammed_packet / nodes_in(function, function[loop].body).size();
  return static_cast<int>(
      std::bit_floor(std::clamp<std::size_t>(std::min(registers / carried, room), 1, 4)));
}

void map_row(Builder& b, Id row, Id first, Id count, const Lanes& lanes) {
  Function& function = b.function;
  const std::size_t size = nodes_in(function, function[row].body).size();
  const auto fixed = function.integer(count);
  const bool can_be_whole = fixed.value_or(lanes.count) >= lanes.count;
  const auto interior =
      can_be_whole && size < max_interior_packet ? find_interior(b, row) : std::nullopt;
  const Id done = b.variable(b.like(count, 0), "done");
  const auto next = [&] { return b.add(first, b.convert(b.type_of(first), b.load(done))); };
  const auto offset_of = [&](Id index) {
    const Id offset = b.subtract(index, b.convert(Scalar::i64, first));
    return b.convert(b.type_of(count),
                     b.min(b.max(offset, b.i64(0)), b.convert(Scalar::i64, count)));
  };
  Id start = interior ? offset_of(interior->begin) : b.like(count, 0);
  const Id steps =
      fixed ? Id::none
            : steps_to_alignment(b, interior ? interior->loop : row,
                                 b.add(first, b.convert(b.type_of(first), start)), lanes.count);
  if (steps != Id::none) {
    const Id is_long =
        b.less(b.like(count, least_aligned_packets * lanes.count), b.subtract(count, start));
    start = b.select(is_long, b.add(start, b.convert(b.type_of(count), steps)), start);
  }
  const bool has_head = interior || steps != Id::none;
  const Id limit = interior ? offset_of(interior->end) : count;
  const auto whole = [&](Id loop, int packets) {
    const Id step = b.like(count, std::int64_t{packets} * lanes.count);
    b.scope(Op::loop, [&](Id self) {
      b.exit_if(b.less(b.subtract(limit, b.load(done)), step), self);
      build_packet(b, loop, lanes, next(), b.boolean(true));
      b.store(done, b.add(b.load(done), step));
    });
  };
  const auto all_whole = [&] {
    const Id loop = interior ? interior->loop : row;
    int factor = jam_factor(function, loop, function[loop].body[0], lanes);
    while (fixed && std::int64_t{factor} * lanes.count > *fixed) factor /= 2;
    if (factor > 1) whole(jammed(b, loop, factor, lanes.count), factor);
    if (factor == 1 || interior || !fixed || *fixed / lanes.count % factor != 0) whole(loop, 1);
  };
  const bool has_whole = interior || (can_be_whole && size < max_full_packet);
  if (can_be_whole && !interior && fixed && *fixed % lanes.count == 0) return all_whole();
  b.scope(Op::loop, [&](Id self) {
    if (has_whole)
      b.branch(has_head ? b.less_equal(start, b.load(done)) : b.boolean(true), all_whole);
    const Id left = b.subtract(count, b.load(done));
    b.exit_if(b.less_equal(left, b.like(left, 0)), self);
    Id taken = b.min(left, b.like(left, lanes.count));
    if (steps != Id::none) {
      const Id ahead = b.subtract(start, b.load(done));
      taken = b.select(b.less(b.like(ahead, 0), ahead), b.min(ahead, taken), taken);
    }
    const Id running = b.convert(Scalar::i32, taken);
    build_packet(b, row, lanes, next(), b.less(b.pure(Op::lane_index, Scalar::i32, {}), running));
    b.store(done, b.add(b.load(done), taken));
    if (has_whole && !has_head) b.exit(self);
  });
}

}  // namespace treadle::passes
