// What the code that `treadle export` writes is built on. Call that code, and not this.
#pragma once

#include <variant>

#include "treadle/array.hpp"
#include "treadle/program.hpp"
#include "treadle/runtime.h"

namespace treadle::runtime {
struct Interface;
}

namespace treadle::exported {

/// A table for each kind of device, and then null.
using Code = const TreadleCode* const*;

/// One number or array of a parameter.
struct Leaf {
  Type type;
  bool is_inout = false;
};

/// The instances of a function that differ only in their `const` arguments.
class Function {
 public:
  /// An `inout` array is passed by its address, and changes there.
  using Argument = std::variant<Value, Value*>;

  /// `label` is like `axpy` or `matmul<f32>`.
  Function(Code code, const std::string& label);

  const std::vector<Leaf>& leaves() const;
  const runtime::Interface& interface() const;

  /// Every parameter needs an argument.
  Value call(Arguments& arguments, const Device& device, const CallOptions& options) const;
  /// Takes a value for each leaf. Gives the leaves of the result, and then the `inout` numbers.
  std::vector<Value> call(const std::vector<Argument>& leaves, const Device& device,
                          const CallOptions& options) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace treadle::exported
