// From a bound query to a Treadle program.
#pragma once

#include "query/code.hpp"
#include "query/columns.hpp"
#include "query/syntax.hpp"

namespace treadle::query {

/// A column of the answer. In a row it is a word, as `word_of` makes it, or the two of a
/// `table.Total`.
struct Field {
  std::string name;
  SqlType type;
  bool is_total = false;
};

struct Plan {
  Code code;
  std::vector<Field> fields;
};

Plan plan_of(Select select, const std::vector<Table*>& tables, const Device& device);

}  // namespace treadle::query
