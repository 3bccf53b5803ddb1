#include "interpret/watcher.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/traverse.hpp"

namespace treadle::interpret {
namespace {

using ir::Id;
using ir::Node;
using ir::Op;

const char* verb_of(const Node& access) { return access.op == Op::load ? "reads" : "writes"; }

}  // namespace

void Watcher::enter(Id id) {
  const auto [entry, is_new] = loops_.try_emplace(id);
  Loop& loop = entry->second;
  loop.first_iteration = loop.iteration + 1;
  running_.push_back(&loop);
  if (!is_new) return;
  loop.id = id;
  const Node& node = function_[id];
  const std::set<Id> inside = ir::nodes_in(function_, node.body);
  for (const Id storage : ir::written_in(function_, node.body)) {
    const bool is_promised =
        std::count(node.pins.disjoint.begin(), node.pins.disjoint.end(), storage) > 0;
    if (inside.contains(storage) || !(is_promised || watch_.every_loop)) continue;
    loop.watched[storage] = {is_promised, !is_promised && watch_.accumulates(id, storage)};
  }
}

bool Watcher::can_share(const Storage& storage, const Node& a, const Node& b) {
  if (a.op == Op::load && b.op == Op::load) return true;
  if (a.is_atomic() && b.is_atomic()) return !storage.is_promised;
  return storage.may_accumulate && (a.op == Op::update || a.op == Op::prefix) && a.op == b.op &&
         a.combine == b.combine;
}

void Watcher::touch(Id access, std::size_t position, const std::function<std::string()>& element) {
  const Node& node = function_[access];
  for (Loop* loop : running_) {
    const auto found = loop->watched.find(node.operands[0]);
    if (found == loop->watched.end()) continue;
    Storage& storage = found->second;
    if (position >= storage.touches.size()) storage.touches.resize(position + 1);
    Touch& first = storage.touches[position];
    if (first.iteration < loop->first_iteration) {
      first = {loop->iteration, access};
    } else if (first.is_exclusive || !can_share(storage, function_[first.access], node)) {
      if (first.iteration != loop->iteration) report(*loop, first, access, element());
      first.is_exclusive = true;
      if (node.op != Op::load) first.access = access;
    }
  }
}

void Watcher::report(const Loop& loop, const Touch& earlier, Id access,
                     const std::string& element) const {
  const Node& now = function_[access];
  const Node& before = function_[earlier.access];
  const Location& header = function_[loop.id].where;
  const std::uint64_t other = earlier.iteration - loop.first_iteration;
  const bool is_promised = loop.watched.at(now.operands[0]).is_promised;
  throw Error(fmt::format(
      "{}: error: {}: iteration {} {} `{}`, which iteration {} {}{}\n"
      "{}: note: iteration {} {} it here{}\n"
      "{}: note: the iterations of this loop, counted from 0, run at once{}",
      now.where.place(), is_promised ? "the promise of `@disjoint` is broken" : "a race",
      loop.iteration - loop.first_iteration, verb_of(now), element, other, verb_of(before),
      now.where.excerpt(), before.where.place(), other, verb_of(before), before.where.excerpt(),
      header.place(), header.excerpt()));
}

}  // namespace treadle::interpret
