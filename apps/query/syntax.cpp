#include "query/syntax.hpp"

#include <algorithm>

namespace treadle::query {

bool are_alike(const Node& a, const Node& b) {
  if (a.op != b.op) return false;
  if (a.op == Op::column) return a.source == b.source && a.column == b.column;
  return a.text == b.text && std::ranges::equal(a.operands, b.operands, are_alike);
}

bool has_aggregate(const Node& node) {
  return node.is_aggregate() || std::ranges::any_of(node.operands, has_aggregate);
}

}  // namespace treadle::query
