// Accumulation by a group of threads.
//
// A scalar total is gathered in registers, then across the group, and reaches the device's memory
// once a group. The first elements of an array are tallied on chip. A 64-bit sum needs only a
// 32-bit counter there, which carries into the array on the rare occasions that it overflows.
#pragma once

#include "base/target.hpp"
#include "ir/builder.hpp"
#include "passes/kernel.hpp"

namespace treadle::passes {

class Tallies {
 public:
  /// Appends their declarations and clears them. A barrier must follow if there are `any`.
  Tallies(ir::Builder& builder, Kernel& kernel, const Target& target);

  bool any() const { return !tallies_.empty(); }
  /// Replaces the updates in `work`.
  void lower_updates(ir::Region& work);
  /// After a barrier that follows the work: adds what is on chip to the arrays.
  void flush();
  /// Appends `update`, which has a value in each thread, as one update a group.
  void join_group(const ir::Node& update);

 private:
  struct Tally {
    ir::Id counters;
    ir::Id capacity;
    ir::Op combine;
  };

  void each_counter(const Tally& tally, const std::function<void(ir::Id index)>& visit);
  ir::Id atomically(ir::Builder& builder, ir::Op combine, ir::Id array, ir::Id value,
                    ir::Id index) const;
  void update_on_chip(ir::Builder& builder, const ir::Node& update, const Tally& tally) const;
  ir::Id staging(Scalar type, int count);

  ir::Builder& b_;
  const Target& target_;
  int group_size_;
  ir::Id thread_;
  std::map<ir::Id, Tally> tallies_;
  std::map<std::pair<Scalar, int>, ir::Id> staging_;
};

}  // namespace treadle::passes
