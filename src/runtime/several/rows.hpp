// A launch as runs of its first range, and the bytes that they reach.
#pragma once

#include "runtime/device.hpp"
#include "runtime/several/balancer.hpp"

namespace treadle::runtime {

class RowsOfLaunch {
 public:
  RowsOfLaunch(const Launch& launch, const Bits* words, std::int64_t all_iterations);

  /// Those that the launch has iterations in.
  Rows rows() const;
  std::int64_t iterations_a_row() const { return width_; }
  Rows iterations_of(Rows rows) const;
  Reach reach(Rows rows) const { return {launch_.kernel.cuts, words_, rows.begin, rows.end}; }
  /// The most that `size` gives for `count` rows at the start, the middle and the end. A window
  /// that spans `x[i]` and `x[0]`, or `x[n - i]`, is widest at an end.
  std::size_t widest(std::int64_t count,
                     const std::function<std::size_t(const Reach&)>& size) const;
  /// The widest window of `count` rows on an array of `own`, which is one device's launch.
  std::size_t touched_bytes(const Launch& own, std::size_t slot, std::int64_t count) const;
  /// Whether what is written before `row` lies apart from what is written from there on.
  bool may_cut(std::int64_t row) const;
  /// Whether one row needs much of a large array that is written, as in `x[i] -= x[0]`.
  bool would_resend_what_it_writes() const;

 private:
  const Launch& launch_;
  const Bits* words_;
  std::int64_t width_;
};

}  // namespace treadle::runtime
