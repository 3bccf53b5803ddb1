// Loading and calling Treadle programs. Every failure is a treadle::Error.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "treadle/device.hpp"
#include "treadle/error.hpp"
#include "treadle/value.hpp"

namespace treadle {

struct Parameter {
  std::string name;
  Type type;
  std::string type_text;     ///< as written, with its size names
  std::string default_text;  ///< as written; empty when the argument is required
  bool is_inout = false;
  bool is_const = false;
};

struct Signature {
  std::string name;
  std::string documentation;  ///< the `///` comment
  std::vector<std::string> type_parameters;
  std::vector<Parameter> parameters;
  Type result;
  std::string result_text;
};

using Arguments = std::map<std::string, Value>;

struct CallOptions {
  /// Takes each line that the program prints. Without it they go to standard error.
  std::function<void(const std::string& line)> print;
  /// Told, a few times a second, how many more iterations of a `@progress` loop have ended, and how
  /// many that run of the loop has in all. An exception from it ends the call.
  std::function<void(std::int64_t finished, std::int64_t total)> progress;
  /// Lets another thread end the call, even in an endless loop. That takes code of its own, which
  /// polls. An OpenCL device first ends the kernel that it is running.
  std::stop_token stop;
  /// False has the effect of `Device::without_vendor`, for this call.
  bool uses_vendor = true;
};

/// The IR, the kernels for a kind of device, or the C++ that launches them.
enum class EmitTarget { ir, cpu, cuda, opencl, host };

class Program {
 public:
  /// Reads and checks a module with its imports. The error holds every diagnostic. Calls use
  /// what `treadle tune` has saved for it by the first of them.
  static Program load(const std::string& path);
  /// The same for source text. `name` stands in messages, and imports come from the library.
  static Program compile(std::string text, std::string name);

  /// A module of the standard library, or that of an application, such as `sort` or `mcml`.
  static Program library(const std::string& name);

  /// The `pub` functions, in source order.
  const std::vector<Signature>& functions() const;
  const Signature& function(const std::string& name) const;
  /// The names of the `test` blocks, in source order.
  const std::vector<std::string>& tests() const;

  /// Compiles `name` for these argument types on first use, and runs it. An omitted argument takes
  /// its default, an integer widens if no value can be lost, and `inout` arguments are updated.
  Value call(const std::string& name, Arguments& arguments, const Device& device,
             const CallOptions& options = {}) const;
  void run_test(std::size_t index, const Device& device, const CallOptions& options = {}) const;

  /// The generated code of a function, or with an empty name of the tests. `arguments` need only
  /// settle type parameters, which are otherwise `f32`, and `const` parameters.
  std::string emit(const std::string& name, EmitTarget target,
                   const Arguments& arguments = {}) const;
  /// How each of its loops runs on a device, or on a kind of device that need not be present.
  std::string explain(const std::string& name, const Device& device,
                      const Arguments& arguments = {}) const;
  std::string explain(const std::string& name, EmitTarget target, const Arguments& arguments = {},
                      bool uses_vendor = true) const;

 private:
  struct State;
  explicit Program(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

}  // namespace treadle
