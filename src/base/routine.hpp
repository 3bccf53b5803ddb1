// A C function in a shared library, which an `extern fn` names.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/bits.hpp"

namespace treadle {

class Buffer;
class DeviceAllocator;

struct Routine {
  /// How the result and each argument pass. Arrays are on the host unless it says otherwise.
  enum Passing : char {
    nothing = '-',
    integer = 'i',
    real = 'f',
    read = 'r',
    modify = 'm',
    read_on_device = 'R',
    modify_on_device = 'M'
  };
  /// The directives `@cuda` and `@once`.
  enum Trait : char { cuda = 'c', once = 'o' };

  static constexpr std::size_t max_arguments = 24;
  static constexpr std::size_t max_reals = 8;  ///< as many as go in registers

  struct Argument {
    Bits bits = 0;
    Buffer* array = nullptr;
  };

  /// What decides, besides the loader, whether a routine is provided.
  struct Setting {
    bool is_cuda = false;
    bool uses_vendor = true;
  };

  std::string name;
  std::string passing;  ///< of the result, and then of the arguments
  std::string traits;
  std::string place;                   ///< of the call, for messages
  std::vector<std::string> providers;  ///< as the loader takes them; the first that loads is used

  /// From the members above in order, with a null after the last provider.
  static Routine from_texts(const char* const* texts);
  std::vector<std::string> texts() const;

  bool has(Trait trait) const { return traits.find(trait) != std::string::npos; }
  /// The provider that loads, or null. The first answer stands for the life of the process.
  const std::string* provider() const;
  /// Why it is not provided, or null if it is.
  const char* obstacle(const Setting& setting) const;
  bool is_provided(const Setting& setting) const { return obstacle(setting) == nullptr; }
  /// A result goes to an array of one element that stands before the arguments. `cuda_memory` is
  /// that of the CUDA device whose context is current, or null. Throws an Error if the provider,
  /// the function or a device that it needs is missing.
  void call(std::span<const Argument> arguments, DeviceAllocator* cuda_memory = nullptr) const;
};

}  // namespace treadle
