// A device, as the few verbs that the rest of the runtime is written on.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "base/buffer.hpp"
#include "base/launch.hpp"
#include "base/target.hpp"
#include "runtime/observer.hpp"
#include "treadle/error.hpp"
#include "treadle/runtime.h"

namespace treadle::runtime {

/// The compiled kernels of one variant of a function.
class Module {
 public:
  virtual ~Module() = default;
};

struct Argument {
  Bits bits = 0;
  Buffer* array = nullptr;
  /// In place of `array`: memory that holds only the bytes of it from `first_byte` on.
  DeviceMemory* window = nullptr;
  std::size_t first_byte = 0;
};

struct Launch {
  Module& module;
  std::size_t number;  ///< of the kernel in it
  const KernelDescriptor& kernel;
  std::span<const Argument> arguments;
  std::int64_t begin;
  std::int64_t end;
  Variant variant = Variant::narrow;
  bool takes_windows = false;  ///< whether the module's source began with `windows_prefix`
};

/// Kernels that are not passed addresses then take the first element that each array's memory
/// holds.
inline constexpr std::string_view windows_prefix = "#define HAS_WINDOWS\n";

/// Copies for one thread, which overlap with the kernels and with other channels. Each has ended
/// when it returns.
class Channel {
 public:
  virtual ~Channel() = default;
  virtual void upload(DeviceMemory& memory, const void* host, std::size_t bytes) = 0;
  virtual void download(DeviceMemory& memory, std::size_t first, void* host, std::size_t bytes) = 0;
};

/// What a group of `lanes` needs of the scratch memory in `slot`.
inline std::int64_t scratch_bytes(const Launch& launch, std::size_t slot, int lanes) {
  const KernelArgument& scratch = launch.kernel.arguments[slot];
  const Shape shape{from_bits<std::int64_t>(launch.arguments[slot].bits),
                    scratch.is_per_team ? 1 : lanes};
  return static_cast<std::int64_t>(element_count(shape) * size_of(scratch.type));
}

/// Fills `arguments` from what the host has passed. `arrays` are by handle.
void gather_arguments(const KernelDescriptor& kernel, const Bits* words,
                      const std::vector<std::shared_ptr<Buffer>>& arrays,
                      std::vector<Argument>& arguments);
Variant variant_for(const KernelDescriptor& kernel, std::span<const Argument> arguments,
                    std::int64_t iterations);

class OutOfDeviceMemory : public Error {
 public:
  using Error::Error;
};

/// The room for what kernels print between two waits, in words: one a line, and one a value.
inline constexpr std::uint32_t log_capacity = 1 << 20;

struct Reports {
  Status status;
  std::vector<Bits> log;
};

class Device {
 public:
  virtual ~Device() = default;

  /// Null if kernels work in the host's memory.
  virtual DeviceAllocator* allocator() = 0;
  /// Compiles `source`, unless the cache has it.
  virtual std::unique_ptr<Module> load(const std::string& source,
                                       std::span<const KernelDescriptor> kernels) = 0;
  /// For kernels that are part of this program, which only a CPU can have.
  virtual std::unique_ptr<Module> link(std::span<const TreadleKernel>) {
    throw std::logic_error("only a CPU runs kernels that are linked in");
  }
  /// Kernels run in the order of their launches, and may be running on return.
  virtual void launch(const Launch& launch) = 0;
  /// Waits for them, and takes what they have reported.
  virtual Reports finish() = 0;
  /// From another thread: makes the kernels see a failure, if the device can while they run.
  virtual void interrupt() {}
  /// Memory at an address that another library allocated. Null if the device has no addresses.
  virtual std::unique_ptr<DeviceMemory> adopt(std::uint64_t) { return nullptr; }
  /// As `treadle::Device::pin`.
  virtual std::shared_ptr<void> pin(void*, std::size_t) { return nullptr; }
  /// One of a few, which the device keeps. Null if it has no memory of its own.
  virtual Channel* channel(std::size_t) { return nullptr; }
  /// Whether it is a processor of the host's, with large arrays left in the host's memory.
  virtual bool works_in_host_memory() const { return true; }
  /// Waits for the work of other libraries too.
  virtual void synchronise() {}
  /// Runs `work`, in which another library can queue work on a CUDA device.
  virtual void in_context(const std::function<void()>& work) { work(); }
  /// How many of the host's threads its kernels use.
  virtual int host_threads() const { return 1; }
  /// Null if the device has no queue. There is one at a time, and the device outlives it.
  virtual std::unique_ptr<Stopwatch> stopwatch() { return nullptr; }
  /// Of the kernel that it has just started.
  virtual KernelResources resources(const Launch&) { return {}; }

  std::string name;
  std::string description;
  Target target;
  Observer* observer = nullptr;  ///< while it is being profiled
  std::mutex mutex;              ///< held for the whole of a call
};

/// The first runs whatever is not split, and the others are its guests.
using Members = std::vector<std::shared_ptr<Device>>;

/// A device that a back end could open.
struct Offer {
  std::string name;
  std::string description;  ///< or why it is missing
  bool is_available = false;
  bool is_gpu = false;
};

}  // namespace treadle::runtime
