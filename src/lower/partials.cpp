// Which partial results a loop needs.
#include "lower/partials.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace treadle::lower {

using ir::Op;

namespace {

bool same_value(const ir::Function& function, Id a, Id b) {
  return same_expression(function, a, b) ||
         (function[a].op == Op::load && function[b].op == Op::load &&
          function[a].operands == function[b].operands);
}

}  // namespace

void join_into(ir::Builder& b, const Total& total, const Ids& later, const Join& join) {
  const auto store = [&](const Ids& values) {
    for (std::size_t i = 0; i < values.size(); ++i)
      b.store(total.cells[i].storage, values[i], total.cells[i].at);
  };
  const auto combine = [&] {
    Ids earlier;
    for (std::size_t i = 0; i < later.size(); ++i)
      earlier.push_back(b.load(total.cells[i].storage, total.cells[i].at));
    store(join.apply(earlier, later));
  };
  if (!total.may_be_empty) return combine();
  const Cell& flag = total.cells.back();
  b.branch(b.load(flag.storage, flag.at), combine,
           [&] { store(appended(later, b.boolean(true))); });
}

ChunkedLoop::ChunkedLoop(ir::Builder& builder, bool is_nested)
    : b_(builder),
      is_nested_(is_nested),
      where_(builder.where),
      chunk_(builder.function.add(
          {.op = Op::index, .type = Scalar::i64, .where = where_, .name = "chunk"})) {}

/// A variable from outside that the loop reads cannot also be written there.
bool ChunkedLoop::is_invariant(Id value) const {
  const ir::Node& node = b_[value];
  if (value < chunk_ || node.op == Op::constant) return true;
  if (node.op == Op::load) return node.subscripts().empty() && is_outside(node.operands[0]);
  return node.effect() == ir::Effect::pure &&
         std::all_of(node.operands.begin(), node.operands.end(),
                     [&](Id operand) { return is_invariant(operand); });
}

Id ChunkedLoop::recomputed(Id invariant) {
  const ir::Node& node = b_[invariant];
  if (invariant < chunk_ || node.op == Op::constant) return invariant;
  if (node.op == Op::load) return b_.load(node.operands[0]);
  Ids operands;
  for (const Id operand : node.operands) operands.push_back(recomputed(operand));
  return b_.pure(node.op, node.type, std::move(operands));
}

std::vector<std::size_t> ChunkedLoop::varying_axes(const Cell& cell) const {
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < cell.at.size(); ++axis) {
    if (!is_invariant(cell.at[axis])) axes.push_back(axis);
  }
  return axes;
}

/// The axes on which every cell has the same subscript, but for the chunks of a loop further out.
std::vector<std::size_t> ChunkedLoop::common_axes(const Total& total) const {
  const Cell& first = total.cells[0];
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < first.at.size(); ++axis) {
    const auto agrees = [&](const Cell& cell) {
      return axis < cell.at.size() && same_expression(b_.function, cell.at[axis], first.at[axis]);
    };
    if (b_[first.storage].operands[axis] != Id::none &&
        std::all_of(total.cells.begin(), total.cells.end(), agrees))
      axes.push_back(axis);
  }
  return axes;
}

void ChunkedLoop::refuse(const Partials& partials, const Location& other,
                         std::string_view use) const {
  Diagnostic diagnostic("race", partials.where,
                        fmt::format("one iteration accumulates into `{}` while another {}",
                                    b_[partials.target.cells[0].storage].name, use),
                        "accumulate with one function, and use the result after the loop");
  diagnostic.notes = {{other, "the other use is here"},
                      {where_, "the iterations of this loop run at once"}};
  throw diagnostic;
}

/// Two places in one storage must be plainly the same or plainly apart, or their order is lost.
ChunkedLoop::Partials* ChunkedLoop::partials_for(const Total& total,
                                                 const std::vector<std::size_t>& bin_axes,
                                                 const Join& join) {
  const ir::Function& function = b_.function;
  const auto are_same = [&](const Cell& a, const Cell& b) {
    for (std::size_t axis = 0; a.storage == b.storage && axis < a.at.size(); ++axis) {
      const bool is_bin = std::count(bin_axes.begin(), bin_axes.end(), axis) > 0;
      if (!is_bin && !same_value(function, a.at[axis], b.at[axis])) return false;
    }
    return a.storage == b.storage;
  };
  const auto may_meet = [&](const Cell& a, const Cell& b) {
    for (std::size_t axis = 0; a.storage == b.storage && axis < a.at.size(); ++axis) {
      if (function.integer(a.at[axis]) && function.integer(b.at[axis]) && a.at[axis] != b.at[axis])
        return false;
    }
    return a.storage == b.storage;
  };
  const std::vector<Cell>& cells = total.cells;
  for (Partials& known : partials_) {
    const std::vector<Cell>& others = known.target.cells;
    if (std::find_first_of(cells.begin(), cells.end(), others.begin(), others.end(), may_meet) ==
        cells.end())
      continue;
    if (known.join.function != join.function)
      refuse(known, b_.where, "accumulates into it with a different function");
    if (known.bin_axes != bin_axes ||
        !std::equal(cells.begin(), cells.end(), others.begin(), others.end(), are_same))
      refuse(known, b_.where, "accumulates into a part that may overlap");
    return &known;
  }
  return nullptr;
}

Total ChunkedLoop::partial_of(const Total& total, const Join& join,
                              std::set<std::size_t>& chosen_by) {
  const std::vector<std::size_t> common = common_axes(total);
  // Windows that slide over an array are no bins, and are left for the race prover to refuse.
  for (const Cell& cell : total.cells) {
    if (!std::ranges::includes(common, varying_axes(cell))) return total;
  }
  for (const std::size_t axis : varying_axes(total.cells[0])) chosen_by.insert(axis);
  // Two fixed subscripts that might be equal also need bins.
  for (const Partials& known : partials_) {
    const Cell& other = known.target.cells[0];
    for (const std::size_t axis : common) {
      if (other.storage != total.cells[0].storage) break;
      const Id subscript = total.cells[0].at[axis];
      const bool are_constants =
          b_.function.integer(subscript) && b_.function.integer(other.at[axis]);
      if (!are_constants && !same_value(b_.function, subscript, other.at[axis]))
        chosen_by.insert(axis);
    }
  }
  std::vector<std::size_t> bin_axes;
  std::ranges::set_intersection(common, chosen_by, std::back_inserter(bin_axes));
  Ids bin;
  for (const std::size_t axis : bin_axes) bin.push_back(total.cells[0].at[axis]);
  Partials* partials = partials_for(total, bin_axes, join);
  if (partials == nullptr) {
    partials = &partials_.emplace_back(Partials{total, bin_axes, join, b_.where});
    const std::size_t numbers = total.cells.size() - (total.may_be_empty ? 1 : 0);
    for (std::size_t i = 0; i <= numbers; ++i) {
      const ir::Node& storage = b_[total.cells[i < numbers ? i : 0].storage];
      ir::Node node{.op = Op::array,
                    .type = i < numbers ? storage.type : Scalar::boolean,
                    .operands = bins_of(*partials),
                    .where = b_.where,
                    .name = storage.name};
      node.operands.insert(node.operands.begin(), Id::none);
      partials->arrays.push_back(b_.function.add(node));
      if (!bin.empty()) continue;
      node.op = Op::variable;
      node.operands = {b_.constant(node.type, 0)};
      partials->running.push_back(b_.function.add(node));
    }
  }
  if (!bin.empty()) return slot(*partials, chunk_, bin);
  Total running{.may_be_empty = true};
  for (const Id variable : partials->running) running.cells.push_back({variable});
  return running;
}

Ids ChunkedLoop::bins_of(const Partials& partials) const {
  Ids extents;
  for (const std::size_t axis : partials.bin_axes)
    extents.push_back(b_[partials.target.cells[0].storage].operands[axis]);
  return extents;
}

Total ChunkedLoop::slot(const Partials& partials, Id chunk, const Ids& bin) {
  Ids at = bin;
  at.insert(at.begin(), chunk);
  Total total{.may_be_empty = true};
  for (const Id array : partials.arrays) total.cells.push_back({array, at});
  return total;
}

}  // namespace treadle::lower
