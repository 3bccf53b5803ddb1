// Choosing where programs run.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "treadle/value.hpp"

namespace treadle {

namespace runtime {
class Device;
}

struct DeviceListing {
  std::string name;         ///< what `Device::open` takes
  std::string description;  ///< the hardware and any rule it cannot keep, or why it is missing
  bool available = false;
};

class Device {
 public:
  /// Opens `auto`, `ref`, `cpu`, `cpu:avx512`, `cpu:avx2`, `cpu:portable`, `cuda[:N]` or
  /// `opencl[:N]`. A missing device is an error. `threads` is for the CPU; 0 means every core.
  /// Several that are joined by `+`, or `all`, share the loops that gain by it.
  static Device open(const std::string& name = "auto", int threads = 0);
  /// Whether `name` has one of the forms that `open` takes.
  static bool is_name(const std::string& name);
  static std::vector<DeviceListing> list();

  /// The device that was chosen, never `auto`.
  const std::string& name() const { return name_; }
  const std::string& description() const { return description_; }
  /// The devices that were joined by `+`, or else this one. The first runs what is not split.
  std::vector<Device> members() const;
  bool is_several() const { return !members_.empty(); }
  /// The same device with `is_provided` false, so that Treadle's own code runs in place of vendor
  /// libraries. `open` gives such a one if the environment has `TREADLE_NO_VENDOR=1`.
  Device without_vendor() const;
  bool uses_vendor() const { return uses_vendor_; }
  /// Like `Value::borrow`, for an address of this CUDA device that is a multiple of 16. Calls run
  /// on CUDA's default stream, and have ended when they return.
  Value borrow(const Type& type, std::uint64_t address, std::shared_ptr<void> lender = {}) const;
  /// Moves `array` to this CUDA device, where the caller may then change it.
  std::uint64_t address_of(Value& array) const;
  /// Locks host memory in place until the result is dropped, so that a CUDA device copies borrowed
  /// arrays there at its full rate. Other devices need none of it, and give null.
  std::shared_ptr<void> pin(void* address, std::size_t bytes) const;
  /// Waits for all the work on the device, that of other libraries too.
  void synchronise() const;
  /// That of the first member. Null for the reference interpreter.
  const std::shared_ptr<runtime::Device>& backend() const { return backend_; }
  /// Where a lone CPU follows a GPU and chose its own threads: that CPU with every core. Else null.
  const std::shared_ptr<runtime::Device>& whole_cpu() const { return whole_cpu_; }

 private:
  static Device open_one(const std::string& name, int threads, int twin);
  static Device open_several(const std::string& names, int threads);

  std::vector<Device> members_;
  std::string name_;
  std::string description_;
  std::shared_ptr<runtime::Device> backend_;
  std::shared_ptr<runtime::Device> whole_cpu_;
  bool uses_vendor_ = true;
};

}  // namespace treadle
