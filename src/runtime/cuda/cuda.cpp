#include "runtime/cuda/cuda.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/cache.hpp"
#include "runtime/cuda/channel.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "runtime/cuda/stopwatch.hpp"
#include "runtime/group_device.hpp"

namespace treadle::runtime::cuda {
namespace {

/// A GPU, before it has a context.
struct CudaHardware {
  explicit CudaHardware(std::size_t number) {
    check(driver().cuDeviceGet(&id, static_cast<int>(number)), "find the device");
    check(driver().cuDeviceTotalMem_v2(&memory_bytes, id), "query the device");
  }

  int attribute(DeviceAttribute which) const {
    int value = 0;
    check(driver().cuDeviceGetAttribute(&value, which, id), "query the device");
    return value;
  }

  int architecture() const {
    return attribute(DeviceAttribute::major_version) * 10 +
           attribute(DeviceAttribute::minor_version);
  }

  std::string description() const {
    std::array<char, 256> name{};
    check(driver().cuDeviceGetName(name.data(), name.size() - 1, id), "query the device");
    return fmt::format("{}, sm_{}, {} GiB", name.data(), architecture(), memory_bytes >> 30);
  }

  int id = 0;
  std::size_t memory_bytes = 0;
};

class CudaDevice : public GroupDevice {
 public:
  explicit CudaDevice(std::size_t number) : hardware_(number) {
    name = fmt::format("cuda:{}", number);
    description = hardware_.description();
    target.dialect = Target::Dialect::cuda;
    target.warp = 32;
    set_memory(hardware_.memory_bytes, hardware_.memory_bytes);
    check(driver().cuDevicePrimaryCtxRetain(&context_, hardware_.id), "start the device");
    check(current()->cuStreamCreate(&side_stream_, non_blocking), "start the device");
    status();
  }

  void interrupt() override {
    const InContext gpu(context_);
    if (gpu->cuStreamWriteValue32_v2(side_stream_, status(), 1, 0) == 0)
      gpu->cuStreamSynchronize(side_stream_);
  }

  std::unique_ptr<DeviceMemory> adopt(std::uint64_t address) override { return borrowed(address); }

  std::shared_ptr<void> pin(void* address, std::size_t bytes) override {
    constexpr unsigned for_every_context = 1;
    check(current()->cuMemHostRegister_v2(address, bytes, for_every_context), "pin memory");
    return {address, [this, alive = shared_from_this()](void* pinned) {
              current()->cuMemHostUnregister(pinned);
            }};
  }

  bool works_in_host_memory() const override { return false; }

  void synchronise() override { check(current()->cuCtxSynchronize(), "finish its work"); }

  void in_context(const std::function<void()>& work) override {
    const InContext gpu(context_);
    work();
  }

  std::unique_ptr<Stopwatch> stopwatch() override { return make_stopwatch(context_); }

  KernelResources resources(const Launch& launch) override {
    Object function = kernel_of(launch).function;
    const auto attribute = [&](FunctionAttribute which) {
      int value = 0;
      check(current()->cuFuncGetAttribute(&value, which, function), "describe a kernel");
      return value;
    };
    int resident = 0;
    check(current()->cuOccupancyMaxActiveBlocksPerMultiprocessor(
              &resident, function, launch.kernel.group_size, launched_on_chip_bytes),
          "describe a kernel");
    return {attribute(FunctionAttribute::registers), attribute(FunctionAttribute::local_bytes),
            attribute(FunctionAttribute::static_on_chip_bytes) +
                static_cast<int>(launched_on_chip_bytes),
            static_cast<double>(resident) * launch.kernel.group_size /
                hardware_.attribute(DeviceAttribute::threads_per_multiprocessor)};
  }

  std::unique_ptr<Module> load(const std::string& source,
                               std::span<const KernelDescriptor> kernels) override {
    const int architecture = hardware_.architecture();
    const Cached cubin = cached(fmt::format("{} sm_{}\n{}", find_nvrtc(), architecture, source),
                                ".cubin", [&] { return compile_to_cubin(source, architecture); });
    auto module = std::make_unique<CudaModule>();
    module->context = context_;
    const InContext gpu(context_);
    // A driver refuses the code of a toolkit with a later major version than its own.
    check(gpu->cuModuleLoadData(&module->code, cubin.code.data()),
          "load the kernels that were compiled by " + find_nvrtc());
    for (const KernelDescriptor& kernel : kernels) {
      Object function = nullptr;
      check(gpu->cuModuleGetFunction(&function, module->code, kernel.name.c_str()),
            "find a kernel");
      module->kernels.push_back({function, measure(function, kernel.group_size)});
    }
    return module;
  }

 private:
  struct CudaModule : Module {
    struct Kernel {
      Object function;
      Occupancy occupancy;
    };

    ~CudaModule() override {
      if (code != nullptr) InContext(context)->cuModuleUnload(code);
    }

    Object context = nullptr;
    Object code = nullptr;
    std::vector<Kernel> kernels;
  };

  InContext current() const { return InContext(context_); }

  Occupancy measure(Object function, int group_size) const {
    int resident = 0;
    int fixed_bytes = 0;
    check(
        current()->cuOccupancyMaxActiveBlocksPerMultiprocessor(&resident, function, group_size, 0),
        "size a launch");
    check(current()->cuFuncGetAttribute(&fixed_bytes, FunctionAttribute::static_on_chip_bytes,
                                        function),
          "size a launch");
    resident = std::max(resident, 1);
    // A part is left as the first-level cache.
    const int share =
        hardware_.attribute(DeviceAttribute::on_chip_bytes_per_multiprocessor) / 8 * 7 / resident -
        hardware_.attribute(DeviceAttribute::reserved_on_chip_bytes_per_group);
    const int bytes =
        std::max(std::min(share, hardware_.attribute(DeviceAttribute::on_chip_bytes_per_group)) -
                     fixed_bytes,
                 0);
    check(current()->cuFuncSetAttribute(function, FunctionAttribute::max_dynamic_on_chip_bytes,
                                        bytes),
          "size a launch");
    return {std::int64_t{resident} * hardware_.attribute(DeviceAttribute::multiprocessors), bytes};
  }

  Handle reserve(std::size_t bytes) override {
    Address address = 0;
    const int result = current()->cuMemAlloc_v2(&address, bytes);
    if (result != out_of_memory) check(result, "allocate memory");
    return result == 0 ? address : 0;
  }

  std::optional<std::size_t> free_bytes() const override {
    std::size_t available = 0;
    std::size_t total = 0;
    check(current()->cuMemGetInfo_v2(&available, &total), "query its memory");
    return available;
  }

  void discard(Handle memory) noexcept override {
    const InContext gpu(context_);
    // Queued work may still use it, and freeing does not promise to wait.
    gpu->cuCtxSynchronize();
    gpu->cuMemFree_v2(memory);
  }

  void upload(Handle memory, const void* host, std::size_t bytes) override {
    const InContext gpu(context_);
    check(gpu->cuMemcpyHtoDAsync_v2(memory, host, bytes, nullptr), "copy to the device");
    // The driver stages other memory before it returns, but reads pinned memory later.
    if (is_pinned(host)) check(gpu->cuStreamSynchronize(nullptr), "copy to the device");
  }

  static bool is_pinned(const void* host) {
    int memory_type_attribute = 2;
    unsigned memory_type = 0;
    void* answer = &memory_type;
    // For memory that the driver does not know, its manual allows both a type of 0 and an error.
    return driver().cuPointerGetAttributes(1, &memory_type_attribute, &answer,
                                           reinterpret_cast<Address>(host)) == 0 &&
           memory_type != 0;
  }

  void download(Handle memory, std::size_t first, void* host, std::size_t bytes) override {
    check(current()->cuMemcpyDtoH_v2(host, memory + first, bytes), "finish its work");
  }

  void clear(Handle memory, std::size_t bytes) override {
    check(current()->cuMemsetD8Async(memory, 0, bytes, nullptr), "clear memory");
  }

  void copy(Handle target, Handle source, std::size_t bytes) override {
    check(current()->cuMemcpyDtoDAsync_v2(target, source, bytes, nullptr), "copy memory");
  }

  std::unique_ptr<Channel> open_channel() override { return make_channel(context_); }

  static const CudaModule::Kernel& kernel_of(const Launch& launch) {
    return static_cast<CudaModule&>(launch.module).kernels[launch.number];
  }

  Occupancy occupancy(const Launch& launch) override { return kernel_of(launch).occupancy; }

  void start(const Launch& launch, std::int64_t groups, std::size_t on_chip_bytes,
             std::span<Word> words) override {
    pointers_.clear();
    for (Word& word : words) pointers_.push_back(&word.bits);
    const int result = current()->cuLaunchKernel(kernel_of(launch).function, groups, 1, 1,
                                                 launch.kernel.group_size, 1, 1, on_chip_bytes,
                                                 nullptr, pointers_.data(), nullptr);
    if (result != 0) check(result, "start the loop at " + launch.kernel.place);
  }

  CudaHardware hardware_;
  Object context_ = nullptr;
  Object side_stream_ = nullptr;
  std::vector<void*> pointers_;
};

}  // namespace

std::vector<Offer> offers() {
  check(driver().cuInit(0), "start");
  find_nvrtc();
  int count = 0;
  check(driver().cuDeviceGetCount(&count), "count its devices");
  std::vector<Offer> all;
  all.reserve(count);
  for (int number = 0; number < count; ++number) {
    all.push_back({fmt::format("cuda:{}", number), CudaHardware(number).description(), true, true});
  }
  if (all.empty()) throw Error("the driver finds no GPU");
  return all;
}

std::shared_ptr<Device> open(std::size_t number, int) {
  return std::make_shared<CudaDevice>(number);
}

}  // namespace treadle::runtime::cuda
