// The order of the work: factoring with look-ahead on several devices, and the substitution.
#pragma once

#include "linpack/member.hpp"
#include "linpack/sharing.hpp"
#include "linpack/worker.hpp"

namespace treadle::linpack {

struct Solution {
  Course course;
  Value x;
  double processor_seconds = 0;  ///< of all threads
  bool used_vendor = false;
};

/// Each device works in a thread of its own, and waits only for the panel or block that it needs.
class Team {
 public:
  explicit Team(const std::vector<Device>& devices);

  /// Solves a small system on each device alone. That also compiles the code, and starts the
  /// vendor's library.
  std::vector<Speed> trial(const Problem& problem);
  /// As in HPL, the clock starts once the system has been generated. `progress` is told of flops.
  Solution solve(const Problem& problem, Rule rule, const std::vector<Speed>& speeds,
                 const std::function<void(std::int64_t, std::int64_t)>& progress = {});
  Value norms(const Value& x);

 private:
  struct Panel;
  using FuturePanel = std::shared_future<Panel>;
  /// Each of a step's updates, with its device.
  using Updates = std::vector<std::pair<std::size_t, std::shared_future<Effort>>>;

  FuturePanel post_factor(const Balancer& balancer, std::int64_t step);
  /// Gives the next panel, if there is one.
  FuturePanel post_step(const Problem& problem, const Balancer& balancer, std::int64_t step,
                        const Panel& panel, const std::vector<Move>& moves, Updates& updates);
  void collect(const Updates& updates, Balancer& balancer, Course& course) const;
  Value substitute(const Problem& problem, const Balancer& balancer);

  /// Runs `task(member)` in the device's thread.
  template <class Task>
  auto post(std::size_t device, Task task) {
    return workers_[device].post([task, &member = members_[device]] { return task(member); });
  }

  std::deque<Member> members_;
  std::deque<Worker> workers_;
};

}  // namespace treadle::linpack
