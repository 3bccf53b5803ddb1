// The subset of SQL that is compiled, as a tree.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "treadle/error.hpp"

namespace treadle::query {

/// BETWEEN, IN, NULLIF and the like are spelled with these. The aggregates come last.
enum class Op {
  column,
  star,
  number,
  string,
  boolean,
  null,
  date,
  interval,  ///< its text is the unit, and its operand a number
  negate,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  compare,  ///< its text is Treadle's operator
  all,
  any,
  invert,
  is_null,
  like,
  choose,  ///< conditions and results in turn, and last the result of ELSE
  coalesce,
  to_double,
  abs,
  round,
  date_part,  ///< its text is the part
  count,
  count_distinct,
  sum,
  avg,
  min,
  max,
};

struct Node {
  Op op = Op::null;
  std::size_t at = 0;  ///< a byte of the query
  std::string text;
  std::vector<Node> operands;
  std::string table;  ///< before the point of a column or a star
  /// Of a column, once it is bound.
  std::size_t source = 0;
  std::size_t column = 0;

  bool is_aggregate() const { return op >= Op::count; }
};

/// Whether two bound expressions are written alike.
bool are_alike(const Node& a, const Node& b);
bool has_aggregate(const Node& node);

struct From {
  std::string table;
  std::string alias;
  std::size_t at = 0;
  bool is_outer = false;  ///< the right side of a LEFT JOIN
  std::optional<Node> on;
  std::vector<std::string> shared_columns;  ///< those of USING
};

struct Output {
  Node value;
  std::string name;
  bool is_name_made_up = false;
};

struct Ordering {
  Node value;
  bool falls = false;
  bool has_null_first = false;
};

struct Select {
  bool is_distinct = false;
  std::vector<Output> outputs;
  std::vector<From> from;
  std::optional<Node> where;
  std::vector<Node> keys;
  std::optional<Node> having;
  std::vector<Ordering> order;
  std::optional<std::int64_t> limit;
  std::int64_t offset = 0;
};

/// A fault at a place in the query.
class SqlError : public Error {
 public:
  SqlError(std::size_t place, const std::string& cause) : Error(cause), at(place) {}
  std::size_t at;
};

/// Throws a SqlError for wrong syntax, and for all that the subset lacks, which it names.
Select parse(const std::string& sql);

}  // namespace treadle::query
