// A device's queue of commands, which keeps their times only once it has been profiled.
#pragma once

#include <memory>
#include <utility>

#include "runtime/device.hpp"
#include "runtime/opencl/loader.hpp"

namespace treadle::runtime::opencl {

class Queue {
 public:
  Queue(cl_context context, cl_device_id device) : context_(context), device_(device) { open(0); }

  cl_command_queue get() const { return queue_; }
  /// Where the next command is to leave its event. Null unless that command is being timed.
  cl_event* event() { return std::exchange(event_, nullptr); }
  std::unique_ptr<Stopwatch> stopwatch();

 private:
  class Events;

  /// Waits for the queue, and puts a new one in its place.
  void open(cl_command_queue_properties properties);

  cl_context context_;
  cl_device_id device_;
  cl_command_queue queue_ = nullptr;
  cl_event* event_ = nullptr;
};

/// A queue for copies alone.
class QueueChannel : public Channel {
 public:
  QueueChannel(cl_context context, cl_device_id device) : queue_(context, device) {}

  void upload(DeviceMemory& memory, const void* host, std::size_t bytes) override;
  void download(DeviceMemory& memory, std::size_t first, void* host, std::size_t bytes) override;

 private:
  Queue queue_;
};

}  // namespace treadle::runtime::opencl
