#include "query/joins.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/numbers.hpp"

namespace treadle::query {
namespace {

using Sources = std::set<std::size_t>;
/// The two sides of each equality.
using Equalities = std::vector<std::pair<Node, Node>>;

void split_conjunction(const Node& node, std::vector<Node>& parts) {
  if (node.op != Op::all) return parts.push_back(node);
  for (const Node& operand : node.operands) split_conjunction(operand, parts);
}

Sources sources_in(const Node& node) {
  Sources sources;
  if (node.op == Op::column) sources.insert(node.source);
  for (const Node& operand : node.operands) sources.merge(sources_in(operand));
  return sources;
}

bool is_within(const Node& node, const Relation& relation) {
  return std::ranges::all_of(sources_in(node),
                             [&](std::size_t each) { return relation.routes.contains(each); });
}

/// Moves out the conditions that need nothing but this relation.
std::vector<Node> take_within(std::vector<Node>& conditions, const Relation& relation) {
  const auto stays = [&](const Node& each) { return !is_within(each, relation); };
  const auto taken = std::stable_partition(conditions.begin(), conditions.end(), stays);
  std::vector<Node> result(taken, conditions.end());
  conditions.erase(taken, conditions.end());
  return result;
}

/// Moves out the equalities that have a side in each relation.
Equalities take_equalities(std::vector<Node>& conditions, const Relation& left,
                           const Relation& right) {
  Equalities found;
  std::erase_if(conditions, [&](const Node& node) {
    if (node.op != Op::compare || node.text != "==") return false;
    if (is_within(node, left) || is_within(node, right)) return false;
    for (const int side : {0, 1}) {
      if (!is_within(node.operands[side], left) || !is_within(node.operands[1 - side], right))
        continue;
      found.emplace_back(node.operands[side], node.operands[1 - side]);
      return true;
    }
    return false;
  });
  return found;
}

class Joiner {
 public:
  Joiner(Code code, const Select& select, const std::vector<Table*>& tables, const Device& device)
      : code_(std::move(code)), from_(select.from), device_(device) {
    for (std::size_t i = 0; i < from_.size(); ++i) {
      tables_.push_back(relation_of(code_, i, from_[i].alias, *tables[i]));
      waiting_.push_back(i);
      if (from_[i].on && !from_[i].is_outer) split_conjunction(*from_[i].on, conditions_);
    }
    if (select.where) split_conjunction(*select.where, conditions_);
    // Small tables go first, so that the hash tables are small.
    std::ranges::stable_sort(
        waiting_, {}, [&](std::size_t i) { return std::pair(from_[i].is_outer, tables_[i].size); });
  }

  /// The tables that could start the joins, the best first.
  std::vector<std::size_t> starts() const {
    return {waiting_.begin(),
            std::ranges::find_if(waiting_, [&](std::size_t i) { return from_[i].is_outer; })};
  }

  /// Gives nothing if some table cannot be reached from `start`.
  std::optional<Relation> join_all(std::size_t start) {
    joined_ = tables_[start];
    std::erase(waiting_, start);
    while (true) {
      std::ranges::copy(take_within(conditions_, joined_), std::back_inserter(joined_.filters));
      if (waiting_.empty()) return joined_;
      const auto next = std::ranges::find_if(
          waiting_, [&](std::size_t i) { return from_[i].is_outer ? try_outer(i) : try_inner(i); });
      if (next == waiting_.end()) return std::nullopt;
      waiting_.erase(next);
    }
  }

  std::size_t first_waiting() const { return waiting_[0]; }
  const Code& code() const { return code_; }

 private:
  bool try_inner(std::size_t source) {
    Relation table = tables_[source];
    Equalities keys = take_equalities(conditions_, joined_, table);
    if (keys.empty()) return false;
    table.filters = take_within(conditions_, table);
    if (table.size > joined_.size) {
      std::swap(table, joined_);
      for (auto& [left, right] : keys) std::swap(left, right);
    }
    join(table, keys, false);
    return true;
  }

  bool try_outer(std::size_t source) {
    Relation table = tables_[source];
    std::vector<Node> conditions;
    split_conjunction(*from_[source].on, conditions);
    const auto is_ready = [&](std::size_t each) {
      return each == source || joined_.routes.contains(each);
    };
    if (!std::ranges::all_of(sources_in(*from_[source].on), is_ready)) return false;
    const Equalities keys = take_equalities(conditions, joined_, table);
    if (keys.empty()) return false;
    table.filters = take_within(conditions, table);
    apply_filters(code_, joined_, device_);
    joined_.filters = take_within(conditions, joined_);
    if (!conditions.empty()) {
      throw SqlError(
          conditions[0].at,
          "a condition of a LEFT JOIN that uses both sides and is no equality is not supported");
    }
    join(table, keys, true);
    return true;
  }

  /// A row that fails the filters of its side gets a NULL key.
  void join(Relation& table, const Equalities& keys, bool is_outer) {
    Row left(code_, joined_, device_);
    Row right(code_, table, device_);
    std::vector<std::string> left_key;
    std::vector<std::string> right_key;
    const auto word = [](Row& row, Term term, const SqlType& type) {
      term = converted(row.block, term, type);
      term.null = either(opposite(row.block.guard), term.null);
      return word_of(term);
    };
    for (const auto& [left_side, right_side] : keys) {
      const Term a = left[left_side];
      const Term b = right[right_side];
      const SqlType type = common_type(a.type, b.type, left_side.at);
      left_key.push_back(word(left, a, type));
      right_key.push_back(word(right, b, type));
    }
    const std::string pairs = code_.define(
        "pairs", fmt::format("table.join({}, {}, {}, {}, {}{})", keys.size(), joined_.count,
                             left.block.lambda(vector_of(left_key)), table.count,
                             right.block.lambda(vector_of(right_key)), is_outer ? ", true" : ""));
    joined_.pick(pairs + ".left");
    table.pick(pairs + ".right");
    if (is_outer) table.routes.begin()->second.is_optional = true;
    joined_.routes.merge(table.routes);
    joined_.size = std::max(joined_.size, table.size);
    joined_.filters.clear();
  }

  Code code_;
  const std::vector<From>& from_;
  const Device& device_;
  std::vector<Relation> tables_;
  std::vector<std::size_t> waiting_;
  std::vector<Node> conditions_;  ///< those of WHERE and inner joins that no step has taken yet
  Relation joined_;
};

}  // namespace

Relation join_tables(Code& code, const Select& select, const std::vector<Table*>& tables,
                     const Device& device) {
  const Joiner unstarted(code, select, tables, device);
  std::size_t unreached = 0;
  // A LEFT JOIN leads one way, so the smallest table may not reach the others.
  for (const std::size_t start : unstarted.starts()) {
    Joiner joiner = unstarted;
    if (const std::optional<Relation> rows = joiner.join_all(start)) {
      code = joiner.code();
      return *rows;
    }
    unreached = std::max(unreached, joiner.first_waiting());
  }
  const From& table = select.from[unreached];
  throw SqlError(table.at, fmt::format("no equality ties {} to the other tables, and a cross join "
                                       "is not supported",
                                       formats::quote(table.alias)));
}

}  // namespace treadle::query
