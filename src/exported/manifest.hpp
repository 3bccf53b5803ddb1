// All that the runtime must know of exported code, as text that goes with it.
#pragma once

#include <array>
#include <map>

#include "base/launch.hpp"
#include "base/message.hpp"
#include "runtime/size_class.hpp"

namespace treadle::exported {

/// Of one instance of a function, for one kind of device.
struct Manifest {
  std::string kind;                              ///< as `kind_of` names it
  std::map<std::string, std::string> constants;  ///< the `const` arguments, as they print
  std::string tuned_device;  ///< its description; empty for the code that serves all others
  runtime::Sizes tuned_sizes;
  runtime::Interface interface;
  std::vector<Message> messages;
  std::array<std::vector<KernelDescriptor>, 2> kernels;  ///< by Variant
};

std::string write_manifest(const Manifest& manifest);
/// Throws an Error for one of another version.
Manifest read_manifest(std::string_view text);

std::string constant_text(const Value& number);

}  // namespace treadle::exported
