// Votes, totals and scans over all the threads of a group.
//
// They stand where every thread passes, and trade values by shuffles or through memory on chip.
// `place_barriers` then orders those accesses like any others.
#pragma once

#include "base/target.hpp"
#include "ir/builder.hpp"

namespace treadle::passes {

class Collectives {
 public:
  Collectives(const Target& target, int group_size, ir::Id thread)
      : target_(target), size_(group_size), thread_(thread) {}

  /// Whether any thread has `condition`. Once one has, the group must take no other vote.
  ir::Id any(ir::Builder& builder, ir::Id condition);
  /// All the threads' values, joined. Each thread gets the same bits.
  ir::Id total(ir::Builder& builder, ir::Op combine, ir::Id value);

  struct Scan {
    ir::Id before;  ///< the sum over the earlier threads
    ir::Id total;
  };
  Scan scan(ir::Builder& builder, ir::Id integer);

  /// Has only the first `threads` run `body`, and gives every thread the first one's value.
  ir::Id from_first(ir::Builder& builder, const std::function<ir::Id()>& body, int threads = 1);
  void on_first(ir::Builder& builder, const ir::Builder::Body& body) const;

  /// What must open the kernel.
  ir::Region declarations;

 private:
  bool has_shuffles() const { return target_.warp > 1 && size_ >= target_.warp; }
  ir::Id declare(ir::Builder& builder, Scalar type, int count);
  /// An array that all the collectives of a type use in turn.
  ir::Id reused(ir::Builder& builder, Scalar type, int count);
  ir::Id butterfly(ir::Builder& builder, ir::Op combine, ir::Id value, int width) const;
  ir::Id running_sums(ir::Builder& builder, ir::Id value, int width) const;
  /// Lane `i` of each warp gets the value of the last lane of warp `i`, the count of warps apart.
  ir::Id across_warps(ir::Builder& builder, ir::Id value);

  const Target& target_;
  int size_;
  ir::Id thread_;
  ir::Id flag_ = ir::Id::none;
  std::map<std::pair<Scalar, int>, ir::Id> reused_;
};

}  // namespace treadle::passes
