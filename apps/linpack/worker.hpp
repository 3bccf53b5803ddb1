// A thread that runs tasks in the order in which they were posted.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <thread>

namespace treadle::linpack {

class Worker {
 public:
  Worker() : thread_([this](const std::stop_token& stop) { serve(stop); }) {}

  /// Once a task has failed, each later one fails in the same way without running.
  template <class Task>
  auto post(Task task) {
    auto promise = std::make_shared<std::promise<decltype(task())>>();
    auto future = promise->get_future().share();
    const std::scoped_lock lock(mutex_);
    tasks_.emplace_back([this, promise, task = std::move(task)] {
      try {
        if (fault_) std::rethrow_exception(fault_);
        if constexpr (std::is_void_v<decltype(task())>) {
          task();
          promise->set_value();
        } else {
          promise->set_value(task());
        }
      } catch (...) {
        fault_ = std::current_exception();
        promise->set_exception(fault_);
      }
    });
    posted_.notify_one();
    return future;
  }

 private:
  /// It ends only when no task is left, since another worker may be waiting for one.
  void serve(const std::stop_token& stop) {
    for (;;) {
      std::unique_lock lock(mutex_);
      if (!posted_.wait(lock, stop, [this] { return !tasks_.empty(); })) return;
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::function<void()>> tasks_;
  std::exception_ptr fault_;
  std::jthread thread_;
};

}  // namespace treadle::linpack
