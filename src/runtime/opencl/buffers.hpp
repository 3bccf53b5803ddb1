// A device's buffers. Where it works in the host's memory, the large ones lie there.
#pragma once

#include <map>
#include <mutex>

#include "base/host_memory.hpp"
#include "runtime/opencl/hardware.hpp"

namespace treadle::runtime::opencl {

class Buffers {
 public:
  Buffers(cl_context context, const Hardware& hardware);

  bool shares() const { return shares_; }
  /// These two give null if they cannot.
  cl_mem make(std::size_t bytes);
  cl_mem wrap(void* host, std::size_t bytes);
  /// Null for one that the driver keeps.
  void* host_address(cl_mem buffer);
  void release(cl_mem buffer);

 private:
  cl_mem over(HostMemory memory, std::size_t bytes);
  bool would_share(std::size_t bytes) const;

  cl_context context_;
  bool shares_;
  std::mutex mutex_;
  std::map<cl_mem, HostMemory> on_host_;
};

}  // namespace treadle::runtime::opencl
