// What the code that `treadle export` writes is built on. Call that code, and not this.
#pragma once

#include "treadle/array.hpp"
#include "treadle/program.hpp"
#include "treadle/runtime.h"

namespace treadle::exported {

/// The instances of a function that differ only in their `const` arguments.
class Function {
 public:
  /// Each of `forms` has the `count` instances for one kind of device, from place `first` on.
  Function(std::string name, std::vector<const TreadleCode*> forms, std::size_t first,
           std::size_t count);

  Value call(Arguments& arguments, const Device& device, const CallOptions& options) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace treadle::exported
