// Each version of a CUPTI record starts with the fields of the one before. Those that are read
// here are in the versions of CUDA 12.0.
#include "tracer/cuda/activities.hpp"

namespace treadle::tracer {
namespace {

using profile::Kind;

template <class Record>
const Record& as(const CUpti_Activity& activity) {
  return reinterpret_cast<const Record&>(activity);
}

std::pair<Kind, const char*> kind_of_copy(int kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return {Kind::upload, "host to device"};
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return {Kind::download, "device to host"};
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return {Kind::copy, "host to host"};
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP: return {Kind::copy, "between devices"};
    default: return {Kind::copy, "within the device"};
  }
}

}  // namespace

void Activities::begin_call(std::uint32_t id, const Thread& thread, Time begin) {
  const Call call{.id = id, .region = thread.region(), .track = thread.track(), .begin = begin};
  const std::lock_guard lock(calls_mutex_);
  calls_[id % calls_.size()] = call;
}

void Activities::end_call(std::uint32_t id, Time end) {
  const std::lock_guard lock(calls_mutex_);
  Call& call = calls_[id % calls_.size()];
  if (call.id == id) call.end = end;
}

Activities::Call Activities::take_call(std::uint32_t id, std::uint32_t other_id) {
  const std::lock_guard lock(calls_mutex_);
  for (const std::uint32_t wanted : {other_id, id}) {
    Call& call = calls_[wanted % calls_.size()];
    if (wanted == 0 || call.id != wanted) continue;
    const Call taken = call;
    call.is_charged = true;
    return taken;
  }
  journal_.note("GPU operations that are under the whole run, as their region is not known", 1);
  return {.is_charged = true};
}

template <class Record>
Tally* Activities::add(const Record& record, Kind kind, const char* name, std::uint32_t other_id) {
  if (record.start == 0 || record.end < record.start) {
    journal_.note("GPU operations that are left out, as they were not timed or had not ended", 1);
    return nullptr;
  }
  const Call call = take_call(record.correlationId, other_id);
  if (!call.is_charged) {
    journal_.add(tallies_.find(journal_, {call.region, call.track, kind, name}), call.begin,
                 call.end != 0 ? call.end : now());
  }
  const std::uint32_t stream =
      journal_.track({static_cast<std::int32_t>(record.deviceId), record.streamId});
  Tally& tally = tallies_.find(journal_, {call.region, stream, kind, name});
  ++tally.calls;
  journal_.add(tally, static_cast<Time>(record.start) + offset_,
               static_cast<Time>(record.end) + offset_);
  if constexpr (requires { record.bytes; }) tally.bytes += record.bytes;
  return &tally;
}

void Activities::add_kernel(const CUpti_ActivityKernel9& kernel) {
  // The memory of a name may be used again once its module is unloaded.
  const std::string_view name = kernel.name != nullptr ? kernel.name : "kernel";
  auto known = kernel_names_.find(name);
  if (known == kernel_names_.end()) known = kernel_names_.emplace(name).first;
  Tally* tally = add(kernel, Kind::kernel, known->c_str());
  if (tally == nullptr) return;
  const auto block_size = static_cast<std::uint32_t>(kernel.blockX * kernel.blockY * kernel.blockZ);
  tally->threads += static_cast<double>(block_size) * kernel.gridX * kernel.gridY * kernel.gridZ;
  journal_.describe(
      tally->latest.site,
      {kernel.deviceId, kernel.registersPerThread, kernel.localMemoryPerThread,
       static_cast<std::uint32_t>(kernel.staticSharedMemory + kernel.dynamicSharedMemory),
       block_size},
      static_cast<Time>(kernel.end - kernel.start));
}

void Activities::add_copy(const CUpti_ActivityMemcpy5& copy) {
  const auto [kind, name] = kind_of_copy(copy.copyKind);
  // A few large copies among many small ones are not the cost of a loop.
  const char* size = copy.bytes >= 64'000'000  ? ", 64 MB or more"
                     : copy.bytes >= 1'000'000 ? ", 1 to 64 MB"
                                               : "";
  add(copy, kind, copy_names_.insert(std::string(name) + size).first->c_str(),
      copy.runtimeCorrelationId);
}

bool Activities::lacks_devices() {
  const std::lock_guard lock(records_mutex_);
  return !kernel_names_.empty() && !knows_a_device_;
}

void Activities::record(const CUpti_Activity& activity) {
  const std::lock_guard lock(records_mutex_);
  switch (activity.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return add_kernel(as<CUpti_ActivityKernel9>(activity));
    case CUPTI_ACTIVITY_KIND_MEMCPY: return add_copy(as<CUpti_ActivityMemcpy5>(activity));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      add(as<CUpti_ActivityMemcpyPtoP4>(activity), Kind::copy, "between devices");
      return;
    case CUPTI_ACTIVITY_KIND_MEMSET:
      add(as<CUpti_ActivityMemset4>(activity), Kind::copy, "fill");
      return;
    case CUPTI_ACTIVITY_KIND_DEVICE: {
      const auto& device = as<CUpti_ActivityDevice4>(activity);
      knows_a_device_ = true;
      return journal_.describe(
          {device.id, device.computeCapabilityMajor, device.computeCapabilityMinor,
           device.maxWarpsPerMultiprocessor, device.maxBlocksPerMultiprocessor,
           device.maxRegistersPerMultiprocessor, device.maxSharedMemoryPerMultiprocessor},
          device.name != nullptr ? device.name : "GPU");
    }
    default: return;
  }
}

}  // namespace treadle::tracer
