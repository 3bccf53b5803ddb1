// A C function in a shared library, which an `extern fn` names.
#pragma once

#include <span>
#include <string>

#include "base/bits.hpp"

namespace treadle {

class Buffer;

struct Routine {
  /// How the result and each argument pass.
  enum Passing : char { nothing = '-', integer = 'i', real = 'f', read = 'r', modify = 'm' };

  static constexpr std::size_t max_arguments = 24;
  static constexpr std::size_t max_reals = 8;  ///< as many as go in registers

  struct Argument {
    Bits bits = 0;
    Buffer* array = nullptr;
  };

  std::string provider;  ///< as the loader takes it
  std::string name;
  std::string passing;  ///< of the result, and then of the arguments
  std::string place;    ///< of the call, for messages

  /// Whether the provider can be loaded. The first answer stands for the life of the process.
  bool is_provided() const;
  /// A result goes to an array of one element that stands before the arguments. Throws an Error if
  /// the provider or the function is missing.
  void call(std::span<const Argument> arguments) const;
};

}  // namespace treadle
