#include "passes/prefix_slice.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace treadle::passes {

using namespace ir;

PrefixSlice::PrefixSlice(Function& function, Id loop, std::set<Id> shared,
                         const std::set<Id>& wanted)
    : function_(function),
      statements_(function[loop].statements().begin(), function[loop].statements().end()),
      shared_(std::move(shared)) {
  survey(statements_, Id::none, 0);
  for (const Id storage : wanted) {
    for (const Id prefix : writers_[storage]) {
      const Id cause = include(prefix);
      if (cause == Id::none) continue;
      obstacle_ = fmt::format("what `prefix_add` adds to `{}` depends on the {} on line {}",
                              function[storage].name,
                              function[cause].is_atomic() ? "atomic" : "result of the `prefix_add`",
                              function[cause].where.line);
      return;
    }
  }
  include_checks();
}

void PrefixSlice::survey(const Region& region, Id parent, int loop_start) {
  for (const Id id : region) {
    const Node& node = function_[id];
    const int order = static_cast<int>(positions_.size()) + 1;
    positions_[id] = {parent, order, loop_start > 0 ? loop_start : order};
    if (node.is_access() && node.op != Op::load) writers_[node.operands[0]].push_back(id);
    if (node.op == Op::exit) exits_[node.target()].push_back(id);
    survey(node.body, id, loop_start == 0 && node.is_loop() ? order : loop_start);
    survey(node.otherwise, id, loop_start);
  }
}

bool PrefixSlice::is_shared_prefix(Id id) const {
  return function_[id].op == Op::prefix && shared_.contains(function_[id].operands[0]);
}

void PrefixSlice::add_needs(Id id, Ids& pending) {
  const Node& node = function_[id];
  const auto add_earlier = [&](const Ids& candidates) {
    std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(pending),
                 [&](Id other) { return !nodes_.contains(other) && may_precede(other, id); });
  };
  pending.insert(pending.end(), node.operands.begin(), node.operands.end());
  pending.insert(pending.end(), node.indices().begin(), node.indices().end());
  pending.push_back(positions_.at(id).parent);
  for (Id outer = pending.back(); outer != Id::none; outer = positions_.at(outer).parent)
    add_earlier(exits_[outer]);
  if (node.is_access() && node.has_value() && !is_shared_prefix(id))
    add_earlier(writers_[node.operands[0]]);
}

Id PrefixSlice::include(Id root) {
  Ids added{root};
  Ids pending;
  add_needs(root, pending);
  nodes_.insert(root);
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    if (!positions_.contains(id)) continue;
    if (is_shared_prefix(id) || function_[id].is_atomic()) {
      for (const Id undone : added) nodes_.erase(undone);
      return id;
    }
    if (!nodes_.insert(id).second) continue;
    added.push_back(id);
    add_needs(id, pending);
  }
  return Id::none;
}

/// Checks keep the slice's accesses in bounds and its loops finite.
void PrefixSlice::include_checks() {
  Ids in_order(positions_.size());
  for (const auto& [id, position] : positions_) in_order[position.order - 1] = id;
  const auto last = std::find_if(in_order.rbegin(), in_order.rend(), [&](Id id) {
    const Node& node = function_[id];
    return nodes_.contains(id) &&
           (node.is_loop() || node.is_array() || (node.is_access() && !node.subscripts().empty()));
  });
  if (last == in_order.rend()) return;
  for (const Id id : in_order) {
    if (function_[id].op == Op::check && may_precede(id, *last) && include(id) != Id::none)
      lacks_checks_ = true;
  }
}

std::set<Id> PrefixSlice::written() const {
  std::set<Id> written;
  for (const auto& [storage, writes] : writers_) {
    const bool is_written =
        std::any_of(writes.begin(), writes.end(), [&](Id id) { return nodes_.contains(id); });
    if (is_written && !positions_.contains(storage) && !shared_.contains(storage))
      written.insert(storage);
  }
  return written;
}

void PrefixSlice::fix_rounding() {
  for (const Id id : nodes_) {
    Node& node = function_[id];
    node.is_fast = false;
    const bool rounds = (node.op == Op::update || node.op == Op::prefix) && is_float(node.type) &&
                        node.combine != Op::min && node.combine != Op::max;
    if (!rounds || is_shared_prefix(id)) continue;
    for (Id outer = id; outer != Id::none; outer = positions_.at(outer).parent) {
      Node& loop = function_[outer];
      if (loop.op != Op::parallel || nodes_in(function_, loop.body).contains(node.operands[0]))
        continue;
      loop.pins.serial = true;
      loop.name = fmt::format("`prefix_add` needs `{}` to round the same way twice",
                              function_[node.operands[0]].name);
    }
  }
}

/// Stands in for a check that needs the result of a prefix sum. It fails only if that one would.
void PrefixSlice::guard(Builder& b, const Node& access) const {
  const Node& array = function_[access.operands[0]];
  for (std::size_t axis = 0; axis < access.subscripts().size(); ++axis) {
    Message message;
    message.add_text(access.where.place() + ": error: the index ");
    message.add_value(Scalar::i64);
    message.add_text(
        fmt::format(" is out of bounds for `{}`{}", array.name, access.where.excerpt()));
    const Id index = access.subscripts()[axis];
    b.append({.op = Op::check,
              .operands = {b.apply(Op::in_range, {index, array.operands[axis]}), index},
              .number = function_.add_message(std::move(message))});
  }
}

void PrefixSlice::emit(Builder& builder, Substitution& copies,
                       const std::function<void(Node&)>& redirect) const {
  const Id block =
      builder.scope(Op::block, [&](Id) { clone(builder, function_, statements_, copies); });
  Substitution originals;
  for (const Id id : nodes_) originals[copies.at(id)] = id;
  rewrite(function_, function_[block].body, [&](Builder& b, Id id, Node& node) {
    if (!originals.contains(id)) return Id::none;
    if (lacks_checks_ && node.is_access()) guard(b, node);
    if (is_shared_prefix(originals[id])) {
      node.op = Op::update;
      redirect(node);
    }
    return id;
  });
}

}  // namespace treadle::passes
