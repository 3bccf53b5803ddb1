// Jobs with priorities, for several devices and the host, so that the stages of a task overlap.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "treadle/device.hpp"

namespace treadle::harness {

/// Each member of a device has a thread, which takes the most urgent job whenever it is free.
/// Helpers take the jobs that need no device. If those fall behind, the members help them, which
/// bounds the work that waits. A job may push others, and no two may share a Value.
class WorkQueue {
 public:
  /// For each worker, by its name, the seconds that each stage took there.
  using Times = std::map<std::string, std::map<std::string, double>>;

  explicit WorkQueue(std::vector<Device> members) : members_(std::move(members)) {}

  const std::vector<Device>& members() const { return members_; }
  /// A higher priority goes first, and equal ones go in order.
  void push(std::string stage, std::int64_t priority, std::function<void(std::size_t member)> job);
  void push_for_host(std::string stage, std::int64_t priority, std::function<void()> job);
  /// Until no job is left. After an exception none starts, and the first is thrown from here.
  Times run(std::size_t helpers);

 private:
  struct Job {
    std::string stage;
    std::function<void(std::size_t)> work;
  };
  using Jobs = std::multimap<std::int64_t, Job, std::greater<>>;

  void work_as(std::size_t worker, std::size_t helpers);

  std::vector<Device> members_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Jobs for_devices_;
  Jobs for_host_;
  std::size_t running_ = 0;
  std::exception_ptr failure_;
  Times times_;
};

}  // namespace treadle::harness
