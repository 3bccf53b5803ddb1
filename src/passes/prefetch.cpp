#include "passes/prefetch.hpp"

#include <algorithm>

#include "analysis/divergence.hpp"
#include "ir/traverse.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

constexpr std::size_t max_streams = 4;
constexpr std::size_t cache_line = 64;

/// The first access of an outer iteration to one array.
struct Stream {
  Id phase;
  Id access;
};

/// Appends a copy of what computes `value` from the indices in `copies`. None if it takes more
/// than arithmetic that is safe for any values.
Id recompute(Builder& b, Id value, const std::set<Id>& inside, Substitution& copies) {
  if (copies.contains(value)) return copies[value];
  if (!inside.contains(value)) return value;
  const Node& node = b[value];
  if (!is_arithmetic(node.op) || node.op == Op::divide || node.op == Op::remainder) return Id::none;
  Ids operands;
  for (const Id operand : node.operands) operands.push_back(recompute(b, operand, inside, copies));
  const bool is_known = std::count(operands.begin(), operands.end(), Id::none) == 0;
  return copies[value] = is_known ? b.pure(node.op, node.type, operands) : Id::none;
}

}  // namespace

void prefetch_across_phases(Function& function, Id outer_loop) {
  const Node& outer = function[outer_loop];
  std::map<Id, Stream> streams;
  Id idle = Id::none;
  for (const Id phase : outer.statements()) {
    if (function[phase].op != Op::parallel || function[phase].number != 1) continue;
    analysis::Divergence divergence(function, phase);
    const std::size_t known = streams.size();
    for (const Id id : function[phase].statements()) {
      const Node& node = function[id];
      if ((node.op == Op::load || node.op == Op::store) &&
          function[node.operands[0]].op == Op::array_parameter &&
          !function[node.operands[0]].is_scratch && !function[node.operands[0]].is_private &&
          divergence.spread(node.subscripts()[0]) == analysis::Spread::consecutive) {
        streams.try_emplace(node.operands[0], Stream{phase, id});
      }
    }
    if (idle == Id::none && known > 0 && streams.size() == known) idle = phase;
  }
  if (idle == Id::none || streams.size() > max_streams) return;
  const std::set<Id> inside = nodes_in(function, outer.body);
  const Id index = function[idle].body[0];
  Builder b(function, function[idle].body);
  b.where = function[idle].where;
  for (const auto& [array, stream] : streams) {
    const Id its_index = function[stream.phase].body[0];
    if (function[its_index].operands != function[index].operands) continue;
    Substitution copies{{its_index, index}};
    for (const Id each : outer.indices()) copies[each] = each;
    const auto place = [&](Id phase) {
      return std::find(outer.body.begin(), outer.body.end(), phase);
    };
    const Id last = outer.indices().back();
    if (place(stream.phase) < place(idle)) copies[last] = b.add(last, b.like(last, 1));
    const Id position = recompute(b, function[stream.access].subscripts()[0], inside, copies);
    if (position != Id::none) b.append({.op = Op::prefetch, .operands = {array, position}});
  }
}

void prefetch_ahead_of_cursors(Function& function) {
  std::set<Id> cursors;
  walk(function, function.body, [&](Id, const Node& node) {
    if (node.op != Op::store || node.subscripts().empty()) return;
    const Node& next = function[node.operands[1]];
    if (next.op != Op::add || function.integer(next.operands[1]) != 1) return;
    const Node& old = function[next.operands[0]];
    if (old.op == Op::load && old.operands == Ids{node.operands[0], node.operands[2]})
      cursors.insert(next.operands[0]);
  });
  if (cursors.empty()) return;
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    if (node.op != Op::store || b[node.operands[0]].op != Op::array_parameter) return id;
    Id cursor = node.operands[2];
    while (b[cursor].op == Op::convert) cursor = b[cursor].operands[0];
    if (!cursors.contains(cursor)) return id;
    const auto line = static_cast<std::int64_t>(cache_line / size_of(b.type_of(node.operands[0])));
    const Id ahead = b.add(b.convert(Scalar::i64, cursor), b.i64(line));
    b.append({.op = Op::prefetch, .operands = {node.operands[0], ahead}});
    return id;
  });
}

}  // namespace treadle::passes
