// Bounds that hold in every iteration of a loop, worked out before it starts.
#pragma once

#include <set>

#include "analysis/ranges.hpp"
#include "ir/builder.hpp"

namespace treadle::passes {

/// Computes, outside a loop, the values that are the same in all its iterations.
class Invariants {
 public:
  Invariants(ir::Builder& builder, const std::set<ir::Id>& inside) : b_(builder), inside_(inside) {}

  /// None if `value` may vary.
  ir::Id of(ir::Id value);

 private:
  ir::Builder& b_;
  const std::set<ir::Id>& inside_;
  std::map<ir::Id, ir::Id> copies_;
};

/// Appends the computation of an upper bound of the i64 `value`, from values that are not `inside`
/// the loop. None if it depends on what the loop reads and its type sets no useful limit.
ir::Id upper_bound(ir::Builder& builder, analysis::Ranges& ranges, const std::set<ir::Id>& inside,
                   ir::Id value);

}  // namespace treadle::passes
