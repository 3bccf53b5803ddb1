// A function that is compiled for one device.
#pragma once

#include <functional>
#include <map>

#include "base/message.hpp"
#include "base/slots.hpp"
#include "runtime/device.hpp"
#include "runtime/library.hpp"
#include "treadle/program.hpp"
#include "treadle/runtime.h"

namespace treadle::runtime {

struct KernelSource {
  std::string text;
  std::vector<KernelDescriptor> kernels;
  std::span<const TreadleKernel> compiled;  ///< in place of the text, in an export for a CPU
};

/// The other devices that share a function's loops.
struct Guests {
  Members devices;
  /// The one kernel that a guest has for a loop.
  std::function<KernelSource(const Device&, std::size_t kernel, Variant)> generate;
  /// The CPU among them, with the cores that it leaves to feed the others. May be null.
  std::shared_ptr<Device> whole_cpu;
};

class Sharing;

class Executable {
 public:
  struct Kernels {
    std::vector<KernelDescriptor> descriptors;
    std::unique_ptr<Module> module;
    std::unique_ptr<Module> with_windows;  ///< from the first launch that needs it
  };

  /// `generate` is asked for the wide variant only when a launch needs it.
  Executable(std::shared_ptr<Device> device, const std::string& host_source,
             std::vector<Message> messages, std::function<KernelSource(Variant)> generate,
             Guests guests = {});

  /// With host code that is part of this program.
  Executable(std::shared_ptr<Device> device, TreadleMain* main, std::vector<Message> messages,
             std::function<KernelSource(Variant)> generate);

  Slots call(const Slots& arguments, const CallOptions& options);

  Device& device() const { return *device_; }
  const Message& message(Bits number) const { return messages_.at(number); }
  Kernels& kernels(Variant variant);
  Module& module_with_windows(Variant variant);
  Sharing& sharing() { return *sharing_; }

 private:
  std::shared_ptr<Device> device_;
  std::vector<Message> messages_;
  std::function<KernelSource(Variant)> generate_;
  std::map<Variant, Kernels> variants_;
  std::optional<Library> host_;
  TreadleMain* main_ = nullptr;
  std::shared_ptr<Sharing> sharing_;
};

}  // namespace treadle::runtime
