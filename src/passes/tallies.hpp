// Accumulation by a group of threads.
//
// The first elements of an array are tallied on chip. A 64-bit sum needs only a
// 32-bit counter there, which carries into the array on the rare occasions that it overflows.
#pragma once

#include "base/target.hpp"
#include "ir/builder.hpp"
#include "passes/kernel.hpp"

namespace treadle::passes {

class Tallies {
 public:
  /// Appends their declarations and clears them. A barrier must follow if there are `any`.
  Tallies(ir::Builder& builder, Kernel& kernel, const Target& target, Variant variant);

  bool any() const { return !tallies_.empty(); }
  /// Replaces the updates in `work`, and the atomics that the device lacks.
  void lower_updates(ir::Region& work);
  /// After a barrier that follows the work: adds what is on chip to the arrays.
  void flush();

 private:
  struct Tally {
    ir::Id counters;
    ir::Id capacity;
    ir::Op combine;
    bool is_whole;   ///< no index can pass the capacity
    bool may_carry;  ///< an atomic whose result is used is slow where threads meet
  };

  void each_counter(const Tally& tally, const std::function<void(ir::Id index)>& visit);
  void update_on_chip(ir::Builder& builder, const ir::Node& update, const Tally& tally) const;

  ir::Builder& b_;
  const Target& target_;
  int group_size_;
  ir::Id thread_;
  std::map<ir::Id, Tally> tallies_;
};

}  // namespace treadle::passes
