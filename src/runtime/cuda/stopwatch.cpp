#include "runtime/cuda/stopwatch.hpp"

#include <deque>
#include <utility>
#include <vector>

namespace treadle::runtime::cuda {
namespace {

class Events : public Stopwatch {
 public:
  explicit Events(Object context) : context_(context) {
    const InContext gpu(context_);
    last_taken_ = record();
    check(gpu->cuEventSynchronize(last_taken_), "time its work");
    last_time_ = host_clock();
  }
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;

  ~Events() override {
    const InContext gpu(context_);
    for (Object event : made_) gpu->cuEventDestroy_v2(event);
  }

  void time(const std::function<void()>& enqueue) override {
    const InContext gpu(context_);
    // An event costs the device a microsecond or two. In a busy stream one serves two commands.
    const bool follows = !commands_.empty() && gpu->cuEventQuery(commands_.back().end) == not_ready;
    Object begin = follows ? nullptr : record();
    enqueue();
    commands_.push_back({begin, record()});
  }

  Interval take() override {
    const Command command = commands_.front();
    commands_.pop_front();
    const InContext gpu(context_);
    check(gpu->cuEventSynchronize(command.end), "finish its work");
    const double begin = command.begin == nullptr ? last_time_ : time_of(command.begin);
    return {begin, time_of(command.end)};
  }

 private:
  struct Command {
    Object begin;  ///< null if that is the end of the one before
    Object end;
  };

  Object record() {
    if (spare_.empty()) {
      Object event = nullptr;
      check(driver().cuEventCreate(&event, 0), "time its work");
      made_.push_back(event);
      spare_.push_back(event);
    }
    Object event = spare_.back();
    spare_.pop_back();
    check(driver().cuEventRecord(event, nullptr), "time its work");
    return event;
  }

  /// Each event is measured from the one before, as the driver gives a time only seven digits.
  double time_of(Object event) {
    float milliseconds = 0;
    check(driver().cuEventElapsedTime(&milliseconds, last_taken_, event), "time its work");
    spare_.push_back(std::exchange(last_taken_, event));
    return last_time_ += milliseconds / 1e3;
  }

  Object context_;
  std::vector<Object> made_;
  std::vector<Object> spare_;
  std::deque<Command> commands_;
  Object last_taken_ = nullptr;
  double last_time_ = 0;
};

}  // namespace

std::unique_ptr<Stopwatch> make_stopwatch(Object context) {
  return std::make_unique<Events>(context);
}

}  // namespace treadle::runtime::cuda
