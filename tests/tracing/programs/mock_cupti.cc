// CUPTI as its headers describe it: a buffer for each thread, which is handed back only when it is
// full or flushed, and by a plain flush only if its records are complete. Records are of the
// toolkit's newest versions, so that the tracer's reading of them as older ones is tested.
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <dlfcn.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <list>
#include <mutex>
#include <set>
#include <vector>

#include "mock_cuda.hpp"

namespace {

#if CUDA_VERSION >= 13000
using Kernel = CUpti_ActivityKernel10;
using Copy = CUpti_ActivityMemcpy6;
using Device = CUpti_ActivityDevice5;
#else
using Kernel = CUpti_ActivityKernel9;
using Copy = CUpti_ActivityMemcpy5;
using Device = CUpti_ActivityDevice4;
#endif

constexpr std::size_t record_bytes = 256;

struct Buffer {
  std::uint8_t* bytes = nullptr;
  std::size_t size = 0;
  std::size_t used = 0;
  std::vector<std::uint8_t*> running;  ///< the `start` and `end` of each incomplete record
};

std::recursive_mutex mutex;
CUpti_CallbackFunc callback = nullptr;
CUpti_BuffersCallbackRequestFunc request = nullptr;
CUpti_BuffersCallbackCompleteFunc complete = nullptr;
std::set<int> domains, kinds;
std::list<Buffer> buffers;
std::uint32_t last_id = 0;

/// The test chooses a fault by name.
bool has_fault(const char* name) {
  const char* fault = std::getenv("MOCK_FAULT");
  return fault != nullptr && std::strcmp(fault, name) == 0;
}

/// Not the tracer's clock.
std::uint64_t timestamp() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

Buffer& own_buffer() {
  thread_local Buffer& buffer = buffers.emplace_back();
  return buffer;
}

void deliver(Buffer& buffer) {
  if (buffer.bytes != nullptr) complete(nullptr, 0, buffer.bytes, buffer.size, buffer.used);
  buffer = {};
}

template <class Record>
void put(CUpti_ActivityKind kind, Record record, std::uint64_t duration = 0) {
  static_assert(sizeof record <= record_bytes);
  const std::lock_guard lock(mutex);
  if (kinds.count(kind) == 0) return;
  Buffer& buffer = own_buffer();
  if (buffer.used + record_bytes > buffer.size) {
    deliver(buffer);
    std::size_t max_records = 1;
    request(&buffer.bytes, &buffer.size, &max_records);
    if (max_records != 0 || reinterpret_cast<std::uintptr_t>(buffer.bytes) % 8 != 0) std::abort();
  }
  record.kind = kind;
  if constexpr (requires { record.start; }) {
    record.start = timestamp();
    record.end = record.start + duration;
    buffer.running.push_back(buffer.bytes + buffer.used + offsetof(Record, start));
  }
  std::memcpy(buffer.bytes + buffer.used, &record, sizeof record);
  buffer.used += record_bytes;
}

void describe_device() {
  Device device{};
  device.name = "Mock GPU";
  device.computeCapabilityMajor = 9;
  device.maxWarpsPerMultiprocessor = 64;
  device.maxBlocksPerMultiprocessor = 32;
  device.maxRegistersPerMultiprocessor = 65536;
  device.maxSharedMemoryPerMultiprocessor = 233472;
  put(CUPTI_ACTIVITY_KIND_DEVICE, device);
}

/// A call of the runtime, and of the driver inside it. `body` gets the two correlation IDs.
template <class Body>
void call(CUpti_CallbackId number, const char* runtime, const char* driver, Body body) {
  std::unique_lock lock(mutex);
  const std::uint32_t outer = ++last_id;
  const std::uint32_t inner = has_fault("separate_ids") ? ++last_id : outer;
  lock.unlock();
  const auto tell = [&](CUpti_CallbackDomain domain, CUpti_ApiCallbackSite site) {
    CUpti_CallbackData data{};
    data.callbackSite = site;
    data.functionName = domain == CUPTI_CB_DOMAIN_RUNTIME_API ? runtime : driver;
    data.correlationId = domain == CUPTI_CB_DOMAIN_RUNTIME_API ? outer : inner;
    if (domains.count(domain) > 0) callback(nullptr, domain, number, &data);
  };
  tell(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_API_ENTER);
  tell(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_API_ENTER);
  body(outer, inner);
  tell(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_API_EXIT);
  tell(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_API_EXIT);
}

template <class Record>
Record moving(unsigned long bytes, std::uint32_t id) {
  Record record{};
  record.bytes = bytes;
  record.streamId = 7;
  record.correlationId = id;
  return record;
}

}  // namespace

void mock::start() {
  const char* path = std::getenv("CUDA_INJECTION64_PATH");
  if (path == nullptr) return;
  if (reinterpret_cast<int (*)()>(dlsym(dlopen(path, RTLD_NOW), "InitializeInjection"))() != 1)
    std::abort();
  if (!has_fault("late_start")) describe_device();
}

void mock::launch(const char* symbol, unsigned stream, int kernels) {
  call(1, "cudaLaunchKernel", "cuLaunchKernel", [&](std::uint32_t, std::uint32_t id) {
    Kernel kernel{};
    kernel.name = symbol;
    kernel.streamId = stream;
    kernel.correlationId = has_fault("unknown_ids") ? id + (1 << 18) : id;
    kernel.gridX = 5, kernel.gridY = 2, kernel.gridZ = 1;
    kernel.blockX = 32, kernel.blockY = 4, kernel.blockZ = 2;
    kernel.registersPerThread = 64;
    kernel.staticSharedMemory = 1000;
    kernel.dynamicSharedMemory = 24;
    kernel.localMemoryPerThread = 16;
    for (int i = 0; i < kernels; ++i) put(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, kernel, 100'000);
  });
}

void mock::copy(int kind, unsigned long bytes) {
  call(2, "cudaMemcpyAsync", "cuMemcpyAsync", [&](std::uint32_t outer, std::uint32_t id) {
    if (kind == 0)
      return put(CUPTI_ACTIVITY_KIND_MEMSET, moving<CUpti_ActivityMemset4>(bytes, id), 20'000);
    if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_PTOP)
      return put(CUPTI_ACTIVITY_KIND_MEMCPY2, moving<CUpti_ActivityMemcpyPtoP4>(bytes, id), 20'000);
    auto copy = moving<Copy>(bytes, id);
    copy.copyKind = static_cast<std::uint8_t>(kind);
    copy.runtimeCorrelationId = outer;
    put(CUPTI_ACTIVITY_KIND_MEMCPY, copy, 20'000);
  });
}

void mock::synchronize() {
  call(3, "cudaStreamSynchronize_ptsz", "cuStreamSynchronize", [](std::uint32_t, std::uint32_t) {
    const std::lock_guard lock(mutex);
    own_buffer().running.clear();
  });
}

void mock::allocate() {
  call(4, "cudaGetDevice", "cuCtxGetDevice", [](std::uint32_t, std::uint32_t) {});
  call(5, "cudaMalloc", "cuMemAlloc_v2", [](std::uint32_t, std::uint32_t) {});
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc function, void*) {
  if (has_fault("taken")) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  callback = function;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(std::uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain domain) {
  domains.insert(domain);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc on_request,
                                           CUpti_BuffersCallbackCompleteFunc on_complete) {
  request = on_request;
  complete = on_complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  kinds.insert(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableAndDump(CUpti_ActivityKind kind) {
  if (kind == CUPTI_ACTIVITY_KIND_DEVICE) describe_device();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t flag) {
  const std::lock_guard lock(mutex);
  for (Buffer& buffer : buffers) {
    if (!buffer.running.empty() && flag != CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) continue;
    for (std::uint8_t* times : buffer.running) std::memset(times, 0, 16);
    deliver(buffer);
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* bytes, std::size_t size,
                                       CUpti_Activity** record) {
  std::uint8_t* next =
      *record == nullptr ? bytes : reinterpret_cast<std::uint8_t*>(*record) + record_bytes;
  if (next >= bytes + size) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, std::uint32_t, std::size_t* dropped) {
  static bool has_told = false;
  *dropped = has_fault("dropped") && !has_told ? 12 : 0;
  has_told = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(std::uint64_t* time) {
  *time = timestamp();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult, const char** name) {
  *name = "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED";
  return CUPTI_SUCCESS;
}
