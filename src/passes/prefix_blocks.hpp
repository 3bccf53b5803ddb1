// Cutting the iterations of a loop into blocks of neighbours.
#pragma once

#include "ir/builder.hpp"

namespace treadle::passes {

class Blocks {
 public:
  /// Counts the iterations of the parallel `loop`, before which `builder` stands.
  Blocks(ir::Builder& builder, ir::Id loop);

  ir::Id iterations() const { return iterations_; }
  /// `size` is the number of iterations in each block but the last, and at least 1.
  void cut(ir::Id size);
  ir::Id count() const { return count_; }

  /// Appends a loop, `parallel` or `counted`, over the iterations of `block`. `body` is given the
  /// values of the indices, as i64.
  ir::Id iterate(ir::Op op, ir::Id block, const std::function<void(const ir::Ids&)>& body) const;

 private:
  ir::Builder& b_;
  ir::Ids begins_;
  ir::Ids extents_;
  ir::Id iterations_ = ir::Id::none;
  ir::Id size_ = ir::Id::none;
  ir::Id count_ = ir::Id::none;
};

/// `dividend / divisor` rounded up, for i64 values under 2^62 of which only the first may be 0.
ir::Id divide_up(ir::Builder& builder, ir::Id dividend, ir::Id divisor);

}  // namespace treadle::passes
