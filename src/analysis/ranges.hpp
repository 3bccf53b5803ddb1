// The least and greatest value of each integer, whatever path reaches it.
#pragma once

#include "ir/function.hpp"

namespace treadle::analysis {

struct Range {
  __int128 low = 0;
  __int128 high = 0;

  static Range of(Scalar type);
  bool within(const Range& outer) const { return low >= outer.low && high <= outer.high; }
};

class Ranges {
 public:
  explicit Ranges(const ir::Function& function) : function_(function) {}

  /// Works out every node's range now, so that a pass can ask while it changes the function.
  Ranges& freeze();

  Range operator[](ir::Id id) { return fact(id).range; }
  /// Whether the operation could give another value than it would on unbounded integers.
  bool may_wrap(ir::Id id) { return fact(id).may_wrap; }
  /// The range that the operation would have on unbounded integers.
  Range unwrapped(ir::Id id) {
    fact(id);
    return unbounded(function_[id]);
  }

 private:
  struct Fact {
    Range range;
    bool may_wrap = false;
    bool is_known = false;
  };

  const Fact& fact(ir::Id id);
  Range unbounded(const ir::Node& node);

  const ir::Function& function_;
  ir::SideTable<Fact> facts_;
};

}  // namespace treadle::analysis
