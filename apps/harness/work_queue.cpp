#include "harness/work_queue.hpp"

#include <system_error>
#include <thread>

#include "harness/own_function.hpp"

namespace treadle::harness {

void WorkQueue::push(std::string stage, std::int64_t priority,
                     std::function<void(std::size_t)> job) {
  const std::lock_guard lock(mutex_);
  for_devices_.emplace(priority, Job{std::move(stage), std::move(job)});
  changed_.notify_all();
}

void WorkQueue::push_for_host(std::string stage, std::int64_t priority, std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  for_host_.emplace(priority,
                    Job{std::move(stage), [job = std::move(job)](std::size_t) { job(); }});
  changed_.notify_all();
}

void WorkQueue::work_as(std::size_t worker, std::size_t helpers) {
  const bool has_device = worker < members_.size();
  std::unique_lock lock(mutex_);
  while (!failure_ && running_ + for_devices_.size() + for_host_.size() > 0) {
    Jobs& jobs = has_device && for_host_.size() <= helpers ? for_devices_ : for_host_;
    if (jobs.empty()) {
      changed_.wait(lock);
      continue;
    }
    const std::string name = &jobs == &for_host_ ? "host" : members_[worker].name();
    const Job job = std::move(jobs.extract(jobs.begin()).mapped());
    ++running_;
    lock.unlock();
    const Stopwatch stopwatch;
    std::exception_ptr failure;
    try {
      job.work(worker);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    times_[name][job.stage] += stopwatch.seconds();
    if (!failure_) failure_ = failure;
    --running_;
    changed_.notify_all();
  }
}

WorkQueue::Times WorkQueue::run(std::size_t helpers) {
  {
    std::vector<std::jthread> others;
    try {
      for (std::size_t worker = 1; worker < members_.size() + helpers; ++worker) {
        others.emplace_back([this, worker, helpers] { work_as(worker, helpers); });
      }
    } catch (const std::system_error&) {
      // The threads that have started would wait for ever.
      const std::lock_guard lock(mutex_);
      failure_ = std::current_exception();
      changed_.notify_all();
    }
    work_as(0, helpers);
  }
  if (failure_) std::rethrow_exception(failure_);
  return times_;
}

}  // namespace treadle::harness
