#include "runtime/opencl/queue.hpp"

#include <bit>
#include <deque>

namespace treadle::runtime::opencl {

class Queue::Events : public Stopwatch {
 public:
  explicit Events(Queue& queue) : queue_(queue) {}

  void time(const std::function<void()>& enqueue) override {
    const double queued = host_clock();
    queue_.event_ = &latest_;
    enqueue();
    commands_.push_back({{latest_, loader().clReleaseEvent}, queued});
  }

  Interval take() override {
    const Command command = std::move(commands_.front());
    commands_.pop_front();
    cl_event event = command.event.get();
    check(loader().clWaitForEvents(1, &event), "finish its work");
    const auto nanoseconds = [&](cl_profiling_info which) {
      cl_ulong value = 0;
      check(loader().clGetEventProfilingInfo(event, which, sizeof value, &value, nullptr),
            "time its work");
      return value;
    };
    const auto on_host = [&](cl_profiling_info which) {
      return command.queued + static_cast<double>(static_cast<cl_long>(
                                  nanoseconds(which) - nanoseconds(CL_PROFILING_COMMAND_QUEUED))) /
                                  1e9;
    };
    return {on_host(CL_PROFILING_COMMAND_START), on_host(CL_PROFILING_COMMAND_END)};
  }

  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  ~Events() override { queue_.event_ = nullptr; }

 private:
  struct Command {
    std::shared_ptr<std::remove_pointer_t<cl_event>> event;
    double queued;  ///< by the host's clock
  };

  Queue& queue_;
  cl_event latest_ = nullptr;
  std::deque<Command> commands_;
};

void Queue::open(cl_command_queue_properties properties) {
  if (queue_ != nullptr) check(loader().clFinish(queue_), "finish its work");
  cl_int result = CL_SUCCESS;
  cl_command_queue fresh = loader().clCreateCommandQueue(context_, device_, properties, &result);
  check(result, "start the device");
  if (queue_ != nullptr) loader().clReleaseCommandQueue(queue_);
  queue_ = fresh;
}

std::unique_ptr<Stopwatch> Queue::stopwatch() {
  open(CL_QUEUE_PROFILING_ENABLE);
  return std::make_unique<Events>(*this);
}

void QueueChannel::upload(DeviceMemory& memory, const void* host, std::size_t bytes) {
  // A blocking write may return once the host's bytes are taken, before another queue can see them.
  check(loader().clEnqueueWriteBuffer(queue_.get(), std::bit_cast<cl_mem>(memory.handle()),
                                      CL_FALSE, 0, bytes, host, 0, nullptr, nullptr),
        "copy to the device");
  check(loader().clFinish(queue_.get()), "copy to the device");
}

void QueueChannel::download(DeviceMemory& memory, std::size_t first, void* host,
                            std::size_t bytes) {
  check(loader().clEnqueueReadBuffer(queue_.get(), std::bit_cast<cl_mem>(memory.handle()), CL_TRUE,
                                     first, bytes, host, 0, nullptr, nullptr),
        "copy from the device");
}

}  // namespace treadle::runtime::opencl
