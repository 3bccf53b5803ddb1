// The rows between two steps of a query. No step copies a column: it gives an array of row numbers,
// through which later steps read.
#pragma once

#include "query/expressions.hpp"

namespace treadle::query {

/// Gives a column of a table, or of the groups, at a row. That may be `table.NO_SLOT` if
/// `is_optional`.
using Source =
    std::function<Term(Block& block, std::size_t column, const std::string& row, bool is_optional)>;

struct Route {
  Source source;
  std::vector<std::string> arrays;  ///< the last is indexed first
  bool is_optional = false;
};

struct Relation {
  std::string count;
  /// Exact for one table. For a join it is only a guess, the size of its largest table.
  std::int64_t size = 0;
  std::map<std::size_t, Route> routes;  ///< by `Node::source`
  std::vector<Node> filters;            ///< which rows are yet to pass

  /// From now on, row `i` is what was row `rows[i]`.
  void pick(const std::string& rows);
};

/// The code for row `i` of a relation. Its guard is whether the row passes the filters.
class Row {
 public:
  Row(Code& code, const Relation& relation, const Device& device);
  Row(const Row&) = delete;

  Term operator[](const Node& node) { return compile(node, context_); }

  Block block;

 private:
  Context context_;
};

Relation relation_of(Code& code, std::size_t source, const std::string& name, const Table& table);
/// Leaves only the rows that pass the filters.
void apply_filters(Code& code, Relation& relation, const Device& device);

}  // namespace treadle::query
