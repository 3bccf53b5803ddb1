#include "runtime/opencl/buffers.hpp"

#include <cstdlib>

#include "treadle/error.hpp"

namespace treadle::runtime::opencl {
namespace {

/// A smaller array is copied in less time than it takes to wait for the kernels that use it.
constexpr std::size_t least_shared_bytes = 64 << 10;
/// That of the widest access that a kernel makes.
constexpr std::uintptr_t shared_alignment = 16;

bool is_sharing_off() {
  const char* setting = std::getenv("TREADLE_NO_SHARING");
  return setting != nullptr && std::string_view(setting) == "1";
}

}  // namespace

Buffers::Buffers(cl_context context, const Hardware& hardware)
    : context_(context),
      shares_(hardware.number<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE &&
              !is_sharing_off()) {}

bool Buffers::would_share(std::size_t bytes) const {
  return shares_ && bytes >= least_shared_bytes;
}

cl_mem Buffers::over(HostMemory memory, std::size_t bytes) {
  cl_mem buffer = loader().clCreateBuffer(context_, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes,
                                          memory.get(), nullptr);
  const std::scoped_lock lock(mutex_);
  if (buffer != nullptr) on_host_[buffer] = std::move(memory);
  return buffer;
}

cl_mem Buffers::make(std::size_t bytes) {
  if (!would_share(bytes))
    return loader().clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
  try {
    return over(allocate_host(bytes), bytes);
  } catch (const Error&) {
    return nullptr;  // The caller frees what it can, and then says that memory has run out.
  }
}

cl_mem Buffers::wrap(void* host, std::size_t bytes) {
  if (!would_share(bytes) || reinterpret_cast<std::uintptr_t>(host) % shared_alignment != 0)
    return nullptr;
  return over(HostMemory(host, {.is_borrowed = true}), bytes);
}

void* Buffers::host_address(cl_mem buffer) {
  const std::scoped_lock lock(mutex_);
  const auto found = on_host_.find(buffer);
  return found == on_host_.end() ? nullptr : found->second.get();
}

void Buffers::release(cl_mem buffer) {
  const std::scoped_lock lock(mutex_);
  loader().clReleaseMemObject(buffer);
  on_host_.erase(buffer);
}

}  // namespace treadle::runtime::opencl
