#include "runtime/opencl/opencl.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "runtime/cache.hpp"
#include "runtime/group_device.hpp"
#include "runtime/opencl/buffers.hpp"
#include "runtime/opencl/queue.hpp"
#include "runtime/opencl/signals.hpp"

namespace treadle::runtime::opencl {
namespace {

using Program = std::shared_ptr<std::remove_pointer_t<cl_program>>;
using Code = std::shared_ptr<std::remove_pointer_t<cl_kernel>>;

/// OpenCL does not say how many groups a unit holds at once. This many make whole waves of any of
/// the likely numbers.
constexpr std::int64_t groups_per_gpu_unit = 12;
constexpr std::int64_t max_on_chip_bytes = 48 << 10;
/// For the values that the threads of a team trade.
constexpr std::int64_t traded_bytes = 8 << 10;

class OpenclDevice : public GroupDevice {
 public:
  explicit OpenclDevice(std::size_t number) : hardware_(find_hardware().at(number)) {
    name = fmt::format("opencl:{}", number);
    description = hardware_.description();
    target.dialect = Target::Dialect::opencl;
    // NVIDIA's driver takes the assembly that shuffles.
    if (hardware_.text(CL_DEVICE_EXTENSIONS).find("cl_nv_compiler_options") != std::string::npos) {
      target.warp = 32;
      constexpr cl_device_info compute_capability = 0x4000;
      if (hardware_.number<cl_uint>(compute_capability) >= 7) options_ += " -DHAS_PTX_FOR_BYTES";
    }
    target.max_group_size = static_cast<int>(std::bit_floor(std::min<std::size_t>(
        hardware_.number<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE), target.max_group_size)));
    // On a CPU a group is one core, which gains nothing from barriers, and PoCL compiles those
    // under conditions wrongly, or in exponential time.
    target.max_team_size = hardware_.is_gpu() ? target.max_group_size : 1;
    target.team_array_bytes = static_cast<int>(std::clamp<std::int64_t>(
        static_cast<std::int64_t>(hardware_.number<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE)) -
            traded_bytes,
        0, Target::on_chip_bytes));
    const auto memory_bytes = hardware_.number<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
    // NVIDIA's driver states a quarter of its memory as the limit of a buffer, and gives more.
    set_memory(memory_bytes, target.warp > 1
                                 ? memory_bytes
                                 : hardware_.number<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE));
    if (hardware_.has_f32(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT))
      options_ += " -cl-fp32-correctly-rounded-divide-sqrt";
    cl_int result = CL_SUCCESS;
    context_ = loader().clCreateContext(nullptr, 1, &hardware_.id, nullptr, nullptr, &result);
    check(result, "start the device");
    queue_.emplace(context_, hardware_.id);
    buffers_.emplace(context_, hardware_);
  }

  bool works_in_host_memory() const override { return buffers_->shares(); }

  void synchronise() override { check(loader().clFinish(queue_->get()), "finish its work"); }

  /// The first use of the status is a command of its own.
  std::unique_ptr<Stopwatch> stopwatch() override {
    status();
    return queue_->stopwatch();
  }

  KernelResources resources(const Launch& launch) override {
    return {.on_chip_bytes =
                static_cast<int>(kernel_of(launch).fixed_bytes + launched_on_chip_bytes)};
  }

  std::unique_ptr<Module> load(const std::string& source,
                               std::span<const KernelDescriptor> kernels) override {
    const KeptSignals kept;
    auto module = std::make_unique<OpenclModule>();
    // PoCL has its own cache, and would compile everything twice to hand over a binary.
    module->program = hardware_.is_gpu() ? from_cache(source) : from_source(source);
    for (const KernelDescriptor& descriptor : kernels) {
      cl_int result = CL_SUCCESS;
      cl_kernel created =
          loader().clCreateKernel(module->program.get(), descriptor.name.c_str(), &result);
      check(result, "find a kernel");
      const Code code(created, loader().clReleaseKernel);
      const cl_ulong fixed_bytes = fixed_bytes_of(created);
      module->kernels.push_back({code, fixed_bytes, measure(fixed_bytes, descriptor.group_size)});
    }
    return module;
  }

 private:
  struct OpenclModule : Module {
    struct Kernel {
      Code code;
      cl_ulong fixed_bytes;  ///< on chip
      Occupancy occupancy;
    };
    Program program;
    std::vector<Kernel> kernels;
  };

  static cl_mem object(Handle memory) { return std::bit_cast<cl_mem>(memory); }

  Program built(cl_program created, cl_int result) {
    check(result, "take the kernels");
    Program program(created, loader().clReleaseProgram);
    if (loader().clBuildProgram(created, 1, &hardware_.id, options_.c_str(), nullptr, nullptr) ==
        CL_SUCCESS)
      return program;
    std::size_t size = 0;
    loader().clGetProgramBuildInfo(created, hardware_.id, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string log(size, '\0');
    loader().clGetProgramBuildInfo(created, hardware_.id, CL_PROGRAM_BUILD_LOG, size, log.data(),
                                   nullptr);
    throw Error(
        fmt::format("the compiler of {} failed on generated code. Unless it is short of memory or "
                    "disk, this is a bug in Treadle:\n{:.4000}",
                    name, log.c_str()));
  }

  Program from_source(const std::string& source) {
    cl_int result = CL_SUCCESS;
    const char* text = source.c_str();
    cl_program created = loader().clCreateProgramWithSource(context_, 1, &text, nullptr, &result);
    return built(created, result);
  }

  Program from_cache(const std::string& source) {
    Program program;
    const std::string key = fmt::format("{} {} {}\n{}", description,
                                        hardware_.text(CL_DRIVER_VERSION), options_, source);
    const Cached binary = cached(key, ".clbin", [&] {
      program = from_source(source);
      std::size_t size = 0;
      check(loader().clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size,
                                      nullptr),
            "give a binary");
      std::string code(size, '\0');
      char* bytes = code.data();
      check(loader().clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof bytes, &bytes,
                                      nullptr),
            "give a binary");
      return code;
    });
    if (program) return program;
    cl_int result = CL_SUCCESS;
    const std::size_t size = binary.code.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.code.data());
    cl_program created = loader().clCreateProgramWithBinary(context_, 1, &hardware_.id, &size,
                                                            &bytes, nullptr, &result);
    return built(created, result);
  }

  cl_ulong fixed_bytes_of(cl_kernel kernel) const {
    cl_ulong fixed_bytes = 0;
    check(loader().clGetKernelWorkGroupInfo(kernel, hardware_.id, CL_KERNEL_LOCAL_MEM_SIZE,
                                            sizeof fixed_bytes, &fixed_bytes, nullptr),
          "size a launch");
    return fixed_bytes;
  }

  Occupancy measure(cl_ulong fixed_bytes, int group_size) const {
    const auto bytes = std::min<std::int64_t>(hardware_.number<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE),
                                              max_on_chip_bytes);
    // The margin is for the driver's alignment.
    return {hardware_.number<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS) *
                (hardware_.is_gpu() && group_size < 1024 ? groups_per_gpu_unit : 2),
            std::max<std::int64_t>(bytes - static_cast<std::int64_t>(fixed_bytes) - 256, 0)};
  }

  Handle reserve(std::size_t bytes) override {
    return std::bit_cast<Handle>(buffers_->make(bytes));
  }

  Handle wrap(void* host, std::size_t bytes) override {
    return std::bit_cast<Handle>(buffers_->wrap(host, bytes));
  }

  void* host_address(Handle memory) override { return buffers_->host_address(object(memory)); }

  void discard(Handle memory) noexcept override {
    // A kernel that is still queued must not outlive the host's memory.
    if (host_address(memory) != nullptr) loader().clFinish(queue_->get());
    buffers_->release(object(memory));
  }

  void upload(Handle memory, const void* host, std::size_t bytes) override {
    check(loader().clEnqueueWriteBuffer(queue_->get(), object(memory), CL_TRUE, 0, bytes, host, 0,
                                        nullptr, queue_->event()),
          "copy to the device");
  }

  void download(Handle memory, std::size_t first, void* host, std::size_t bytes) override {
    check(loader().clEnqueueReadBuffer(queue_->get(), object(memory), CL_TRUE, first, bytes, host,
                                       0, nullptr, queue_->event()),
          "finish its work");
  }

  void clear(Handle memory, std::size_t bytes) override {
    const cl_uint zero = 0;
    const std::size_t pattern = bytes % sizeof zero == 0 ? sizeof zero : 1;
    check(loader().clEnqueueFillBuffer(queue_->get(), object(memory), &zero, pattern, 0, bytes, 0,
                                       nullptr, queue_->event()),
          "clear memory");
  }

  void copy(Handle target, Handle source, std::size_t bytes) override {
    check(loader().clEnqueueCopyBuffer(queue_->get(), object(source), object(target), 0, 0, bytes,
                                       0, nullptr, queue_->event()),
          "copy memory");
  }

  std::unique_ptr<Channel> open_channel() override {
    return std::make_unique<QueueChannel>(context_, hardware_.id);
  }

  static const OpenclModule::Kernel& kernel_of(const Launch& launch) {
    return static_cast<OpenclModule&>(launch.module).kernels[launch.number];
  }

  Occupancy occupancy(const Launch& launch) override { return kernel_of(launch).occupancy; }

  void start(const Launch& launch, std::int64_t groups, std::size_t on_chip_bytes,
             std::span<Word> words) override {
    cl_kernel kernel = kernel_of(launch).code.get();
    cl_uint slot = 0;
    for (const Word& word : words)
      check(loader().clSetKernelArg(kernel, slot++, word.bytes, &word.bits), "pass an argument");
    check(loader().clSetKernelArg(kernel, slot, std::max<std::size_t>(on_chip_bytes, 8), nullptr),
          "pass an argument");
    const std::size_t group = launch.kernel.group_size;
    const std::size_t grid = group * groups;
    const cl_int result = loader().clEnqueueNDRangeKernel(queue_->get(), kernel, 1, nullptr, &grid,
                                                          &group, 0, nullptr, queue_->event());
    if (result != CL_SUCCESS) check(result, "start the loop at " + launch.kernel.place);
  }

  Hardware hardware_;
  std::string options_ = "-cl-std=CL1.2 -w";
  cl_context context_ = nullptr;
  std::optional<Queue> queue_;
  std::optional<Buffers> buffers_;
};

}  // namespace

std::vector<Offer> offers() {
  std::vector<Offer> all;
  for (const Hardware& hardware : find_hardware()) {
    all.push_back({fmt::format("opencl:{}", all.size()), hardware.description(),
                   hardware.missing_extension().empty(), hardware.is_gpu()});
  }
  return all;
}

std::shared_ptr<Device> open(std::size_t number, int) {
  const KeptSignals kept;
  return std::make_shared<OpenclDevice>(number);
}

}  // namespace treadle::runtime::opencl
