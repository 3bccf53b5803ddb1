// The part of CUDA's driver interface that is used, declared here so that no toolkit is needed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/library.hpp"

namespace treadle::runtime::cuda {

using Address = std::uint64_t;
using Object = void*;  ///< a context, module, function, stream or event

inline constexpr int out_of_memory = 2;
inline constexpr int not_ready = 600;
inline constexpr unsigned non_blocking = 1;

enum class DeviceAttribute : int {
  multiprocessors = 16,
  threads_per_multiprocessor = 39,
  major_version = 75,
  minor_version = 76,
  on_chip_bytes_per_multiprocessor = 81,
  on_chip_bytes_per_group = 97,
  reserved_on_chip_bytes_per_group = 111,
};

enum class FunctionAttribute : int {
  static_on_chip_bytes = 1,
  local_bytes = 3,
  registers = 4,
  max_dynamic_on_chip_bytes = 8
};

#define TREADLE_CUDA_FUNCTIONS(X)                                                                 \
  X(cuInit, unsigned)                                                                             \
  X(cuGetErrorString, int, const char**)                                                          \
  X(cuDeviceGetCount, int*)                                                                       \
  X(cuDeviceGet, int*, int)                                                                       \
  X(cuDeviceGetName, char*, int, int)                                                             \
  X(cuDeviceGetAttribute, int*, DeviceAttribute, int)                                             \
  X(cuDeviceTotalMem_v2, std::size_t*, int)                                                       \
  X(cuDevicePrimaryCtxRetain, Object*, int)                                                       \
  X(cuCtxPushCurrent_v2, Object)                                                                  \
  X(cuCtxPopCurrent_v2, Object*)                                                                  \
  X(cuCtxSynchronize, void)                                                                       \
  X(cuStreamCreate, Object*, unsigned)                                                            \
  X(cuStreamSynchronize, Object)                                                                  \
  X(cuStreamWriteValue32_v2, Object, Address, std::uint32_t, unsigned)                            \
  X(cuEventCreate, Object*, unsigned)                                                             \
  X(cuEventDestroy_v2, Object)                                                                    \
  X(cuEventRecord, Object, Object)                                                                \
  X(cuEventQuery, Object)                                                                         \
  X(cuEventSynchronize, Object)                                                                   \
  X(cuEventElapsedTime, float*, Object, Object)                                                   \
  X(cuModuleLoadData, Object*, const void*)                                                       \
  X(cuModuleUnload, Object)                                                                       \
  X(cuModuleGetFunction, Object*, Object, const char*)                                            \
  X(cuFuncGetAttribute, int*, FunctionAttribute, Object)                                          \
  X(cuFuncSetAttribute, Object, FunctionAttribute, int)                                           \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, int*, Object, int, std::size_t)                  \
  X(cuLaunchKernel, Object, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    Object, void**, void**)                                                                       \
  X(cuMemGetInfo_v2, std::size_t*, std::size_t*)                                                  \
  X(cuMemAlloc_v2, Address*, std::size_t)                                                         \
  X(cuMemFree_v2, Address)                                                                        \
  X(cuMemcpyHtoDAsync_v2, Address, const void*, std::size_t, Object)                              \
  X(cuMemcpyDtoH_v2, void*, Address, std::size_t)                                                 \
  X(cuMemcpyDtoHAsync_v2, void*, Address, std::size_t, Object)                                    \
  X(cuMemHostAlloc, void**, std::size_t, unsigned)                                                \
  X(cuMemHostRegister_v2, void*, std::size_t, unsigned)                                           \
  X(cuMemHostUnregister, void*)                                                                   \
  X(cuPointerGetAttributes, unsigned, int*, void**, Address)                                      \
  X(cuMemcpyDtoDAsync_v2, Address, Address, std::size_t, Object)                                  \
  X(cuMemsetD8Async, Address, unsigned char, std::size_t, Object)

struct Driver {
  Library library{"libcuda.so.1"};
#define X(name, ...) int (*name)(__VA_ARGS__) = library.find<int(__VA_ARGS__)>(#name);
  TREADLE_CUDA_FUNCTIONS(X)
#undef X
};

const Driver& driver();

/// The driver, with a context current on this thread. The thread's own comes back afterwards, since
/// to PyTorch and to CUDA's runtime that is the choice of a GPU.
class InContext {
 public:
  /// What keeps it from entering also fails the calls that follow.
  explicit InContext(Object context) : has_entered_(driver().cuCtxPushCurrent_v2(context) == 0) {}
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext() {
    Object left = nullptr;
    if (has_entered_) driver().cuCtxPopCurrent_v2(&left);
  }

  const Driver* operator->() const { return &driver(); }

 private:
  bool has_entered_;
};

/// Throws an Error for anything but success.
void check(int result, std::string_view action);

}  // namespace treadle::runtime::cuda
