// From an expression of SQL to one of Treadle. It has no branches: both sides of a choice are
// computed, which suits SIMD lanes and warps.
#pragma once

#include "query/terms.hpp"

namespace treadle::query {

struct Context {
  Block& block;
  const Device& device;  ///< on which LIKE searches a dictionary
  std::function<Term(const Node& column)> read;
};

/// Throws a SqlError where types do not fit.
Term compile(const Node& node, const Context& context);
/// The text of a `bool` that says whether the condition is true, as opposed to false or NULL.
std::string compile_condition(const Node& node, const Context& context);

}  // namespace treadle::query
