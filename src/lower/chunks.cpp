// Cutting a loop into chunks, and joining their results. The cuts depend on the number of
// iterations alone, so floats round alike on every device.
#include <algorithm>
#include <utility>

#include "ir/traverse.hpp"
#include "lower/partials.hpp"

namespace treadle::lower {
namespace {

using ir::Op;

/// Chunks grow past one iteration only once there are enough to fill a GPU.
constexpr std::int64_t enough_chunks = 1 << 16;
/// Neighbouring threads then still read from the same few cache lines.
constexpr std::int64_t run_length = 16;
constexpr std::int64_t interleaved_length = 32;
constexpr std::int64_t max_slots = 1 << 24;
// In another loop, each outer iteration has slots of its own.
constexpr std::int64_t max_nested_chunks = 64;
constexpr std::int64_t max_nested_chunks_with_bins = 8;

Id divided_up(ir::Builder& b, Id dividend, Id divisor) {
  return b.apply(Op::divide, {b.add(dividend, b.subtract(divisor, b.i64(1))), divisor});
}

Id clamped(ir::Builder& b, Id value, std::int64_t low, std::int64_t high) {
  return b.min(b.max(value, b.i64(low)), b.i64(high));
}

Ids loaded(ir::Builder& b, std::span<const Cell> cells) {
  Ids values;
  for (const Cell& cell : cells) values.push_back(b.load(cell.storage, cell.at));
  return values;
}

}  // namespace

void ChunkedLoop::finish(Id id, Chunks form) {
  ir::Node& loop = b_.function[id];
  if (partials_.empty()) return b_.place(id);
  bool is_interleaved = true;
  for (const Partials& partials : partials_) {
    is_interleaved = is_interleaved && partials.join.is_commutative;
    ir::walk(b_.function, loop.body, [&](Id, const ir::Node& node) {
      is_interleaved = is_interleaved && node.op != Op::prefix;
      for (const Cell& cell : partials.target.cells) {
        if (node.is_access() && node.operands[0] == cell.storage)
          refuse(partials, node.where, node.op == Op::load ? "reads it" : "writes it");
      }
    });
  }
  if (form == Chunks::uncut) return place_uncut(id);
  Ids extents;
  for (const Id index : loop.indices()) {
    const Ids& bounds = b_[index].operands;
    const Id span =
        b_.subtract(b_.convert(Scalar::i64, bounds[1]), b_.convert(Scalar::i64, bounds[0]));
    extents.push_back(b_.select(b_.less(bounds[0], bounds[1]), span, b_.i64(0)));
  }
  const Split chunks = split(b_.product(extents), is_interleaved);
  for (const Partials& partials : partials_) {
    for (const Id array : partials.arrays) {
      b_.function[array].operands[0] = chunks.capacity;
      b_.place(array);
    }
  }
  cut(loop, extents, chunks, is_interleaved);
  b_.place(id);
  for (const Partials& partials : partials_) {
    b_.where = partials.where;
    if (!is_nested_) merge_by_tree(partials, chunks.chunks);
    deliver(partials, is_nested_ ? chunks.chunks : b_.i64(1));
  }
  b_.where = where_;
}

void ChunkedLoop::place_uncut(Id loop) {
  const Id zero = b_.i64(0);
  const Id one = b_.i64(1);
  b_.function[chunk_].op = Op::convert;
  b_.function[chunk_].operands = {zero};
  b_.place(chunk_);
  for (const Partials& partials : partials_) {
    for (const Id array : partials.arrays) b_.function[array].operands[0] = one;
    for (const Ids& all : {partials.arrays, partials.running}) {
      for (const Id storage : all) {
        b_.place(storage);
        b_.function[loop].pins.disjoint.push_back(storage);
      }
    }
  }
  b_.place(loop);
  for (const Partials& partials : partials_) {
    b_.where = partials.where;
    store_running(partials);
    deliver(partials, one);
  }
  b_.where = where_;
}

void ChunkedLoop::store_running(const Partials& partials) {
  for (std::size_t i = 0; i < partials.running.size(); ++i)
    b_.store_at(partials.arrays[i], b_.load(partials.running[i]), chunk_);
}

ChunkedLoop::Split ChunkedLoop::split(Id count, bool is_interleaved) {
  const Id one = b_.i64(1);
  Id bins = one;
  for (const Partials& partials : partials_) bins = b_.max(bins, b_.product(bins_of(partials)));
  count = b_.max(count, one);
  if (is_nested_) {
    const Id most = b_.i64(bins == one ? max_nested_chunks : max_nested_chunks_with_bins);
    const Id chunks = b_.min(count, most);
    return {chunks, divided_up(b_, count, chunks), b_.function.integer(chunks) ? chunks : most};
  }
  // More slots than values would take longer to merge than to fill.
  const Id slots = clamped(b_, count, enough_chunks, max_slots);
  const Id most = b_.max(b_.apply(Op::divide, {slots, bins}), one);
  const Id length = b_.max(divided_up(b_, count, most),
                           clamped(b_, b_.apply(Op::divide, {count, b_.i64(enough_chunks)}), 1,
                                   is_interleaved ? interleaved_length : run_length));
  const Id chunks = clamped(b_, divided_up(b_, count, length), 1, max_slots);
  return {chunks, length, chunks};
}

/// Interleaved chunks take turns, so that neighbouring lanes read neighbouring elements.
void ChunkedLoop::cut(ir::Node& loop, const Ids& extents, const Split& split, bool is_interleaved) {
  const ir::Region old = std::exchange(loop.body, {chunk_});
  loop.number = 1;
  b_.function[chunk_].operands = {b_.i64(0), split.chunks};
  const std::function<void(const Ids&, std::size_t)> iteration = [&](const Ids& offsets,
                                                                     std::size_t axis) {
    if (axis == extents.size()) {
      for (const Id statement : std::span(old).subspan(axis)) b_.place(statement);
      return;
    }
    b_.branch(b_.less(offsets[axis], extents[axis]), [&] {
      ir::Node& index = b_.function[old[axis]];
      index.operands = {
          b_.lossless(Op::add, b_.convert(Scalar::i64, index.operands[0]), offsets[axis])};
      index.op = Op::convert;
      index.is_lossless = index.type != Scalar::u64;
      b_.place(old[axis]);
      iteration(offsets, axis + 1);
    });
  };
  b_.inside(loop.body, [&] {
    for (const Partials& partials : partials_) {
      for (const Id variable : partials.running) b_.place(variable);
    }
    b_.counted(b_.i64(0), split.length, [&](Id step) {
      const Id start = is_interleaved ? b_.lossless(Op::multiply, step, split.chunks)
                                      : b_.lossless(Op::multiply, chunk_, split.length);
      iteration(
          b_.delinearise(b_.lossless(Op::add, start, is_interleaved ? chunk_ : step), extents), 0);
    });
    for (const Partials& partials : partials_) store_running(partials);
  });
}

void ChunkedLoop::join_slot(const Total& total, const Partials& partials, Id chunk,
                            const Ids& bin) {
  const std::vector<Cell> cells = slot(partials, chunk, bin).cells;
  b_.branch(b_.load(cells.back().storage, cells.back().at), [&] {
    join_into(b_, total, loaded(b_, std::span(cells).first(cells.size() - 1)), partials.join);
  });
}

/// Each round joins runs of slots into the first of the run, until slot 0 has it all.
void ChunkedLoop::merge_by_tree(const Partials& partials, Id chunks) {
  const Id next_stride = b_.variable(b_.i64(1), "stride");
  b_.scope(Op::loop, [&](Id rounds) {
    const Id stride = b_.load(next_stride);
    b_.exit_if(b_.less_equal(chunks, stride), rounds);
    const Id span = b_.multiply(stride, b_.i64(run_length));
    Ids shape = bins_of(partials);
    shape.insert(shape.begin(), divided_up(b_, chunks, span));
    b_.over(shape, [&](const Ids& indices) {
      const Ids bin(indices.begin() + 1, indices.end());
      const Id first = b_.lossless(Op::multiply, indices[0], span);
      const Total home = slot(partials, first, bin);
      Total running{.may_be_empty = true};
      for (const Id value : loaded(b_, home.cells))
        running.cells.push_back({b_.variable(value, "running")});
      b_.counted(b_.i64(1), b_.i64(run_length), [&](Id step) {
        const Id chunk = b_.lossless(Op::add, first, b_.lossless(Op::multiply, step, stride));
        b_.branch(b_.less(chunk, chunks), [&] { join_slot(running, partials, chunk, bin); });
      });
      for (std::size_t i = 0; i < home.cells.size(); ++i)
        b_.store(home.cells[i].storage, b_.load(running.cells[i].storage), home.cells[i].at);
    });
    b_.store(next_stride, span);
  });
}

/// The target is touched only for a slot that has a value: its subscripts may be out of bounds.
void ChunkedLoop::deliver(const Partials& partials, Id chunks) {
  const auto for_bin = [&](const Ids& bin) {
    Total target = partials.target;
    for (Cell& cell : target.cells) {
      for (std::size_t i = 0; i < bin.size(); ++i) cell.at[partials.bin_axes[i]] = Id::none;
      auto next = bin.begin();
      for (Id& subscript : cell.at)
        subscript = subscript == Id::none ? *next++ : recomputed(subscript);
    }
    b_.counted(b_.i64(0), chunks, [&](Id chunk) { join_slot(target, partials, chunk, bin); });
  };
  if (partials.bin_axes.empty()) return for_bin({});
  b_.over(bins_of(partials), for_bin);
}

}  // namespace treadle::lower
