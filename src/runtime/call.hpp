// One call of a compiled function: the state behind the C interface.
#pragma once

#include <exception>

#include "base/routine.hpp"
#include "runtime/executable.hpp"

namespace treadle::runtime {

class Call {
 public:
  Call(Executable& executable, const Slots& arguments, const CallOptions& options)
      : executable_(executable),
        device_(executable.device()),
        arguments_(arguments),
        options_(options) {}

  Slots run(TreadleMain* main);

 private:
  /// Runs `action` on the call, and keeps what it throws from the host code.
  template <class Action>
  static int guarded(TreadleCall* call, const Action& action);
  static const TreadleRuntime& verbs();

  std::shared_ptr<Buffer>& array(int handle);
  void hold(int handle, std::shared_ptr<Buffer> buffer);
  void copy(int target, int source);
  void move(int target, int source);
  Slot& result(int slot);
  void foreign(const Routine& routine, const Bits* words);
  void launch(std::size_t number, std::int64_t iterations, const Bits* words);
  /// `iterations` are those of the whole loop.
  void run_part(const Launch& part, const Bits* words, std::int64_t iterations);
  void run_alone(const Launch& part, std::int64_t iterations);
  void start(const Launch& launch);
  void launch_in_slices(Launch slice, std::int64_t iterations);
  /// Waits for the kernels, prints their lines, and throws their failure.
  void finish();
  void take(const Reports& reports);
  std::string text(const Bits* record) const;

  Executable& executable_;
  Device& device_;
  const Slots& arguments_;
  const CallOptions& options_;
  std::vector<std::shared_ptr<Buffer>> arrays_;
  std::vector<Argument> launch_arguments_;
  Slots results_;
  int launches_pending_ = 0;
  std::exception_ptr fault_;
};

}  // namespace treadle::runtime
