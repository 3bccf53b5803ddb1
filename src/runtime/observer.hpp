// What a profiler hears from the runtime, and what it may ask of a device.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace treadle::runtime {

struct Launch;

enum class Activity { upload, download, copy, fill, wait, compile };

/// What one device did for a launch that ran in pieces, by the `host_clock`.
struct Piece {
  std::string track;
  std::optional<Activity> activity;  ///< none for the kernel
  double begin;
  double end;
  std::size_t bytes = 0;
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void reach(int point) = 0;
  /// The arrays of the call now have this many bytes.
  virtual void hold(std::size_t bytes) = 0;
  /// These two do the work themselves. `finish` waits for the call's kernels, and throws their
  /// failure.
  virtual void perform(Activity activity, std::size_t bytes, const std::function<void()>& work) = 0;
  virtual void launch(const Launch& launch, const std::function<void()>& finish) = 0;
  /// So does this, and nothing else is observed meanwhile.
  virtual void launch_in_pieces(const Launch& launch,
                                const std::function<std::vector<Piece>()>& work) = 0;
};

template <class Work>
void observed(Observer* observer, Activity activity, std::size_t bytes, const Work& work) {
  observer == nullptr ? work() : observer->perform(activity, bytes, work);
}

/// In seconds.
inline double host_clock() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Times the commands in a device's queue by the device's own clock, without waiting for them.
class Stopwatch {
 public:
  /// As `host_clock` would have read them.
  struct Interval {
    double begin;
    double end;
  };

  virtual ~Stopwatch() = default;
  /// `enqueue` adds one command, or throws.
  virtual void time(const std::function<void()>& enqueue) = 0;
  /// Waits for the earliest command that has not been taken.
  virtual Interval take() = 0;
};

/// What a kernel takes of a GPU. A value that the driver does not give is 0.
struct KernelResources {
  int registers = 0;
  int spilled_bytes = 0;
  int on_chip_bytes = 0;
  double occupancy = 0;
};

}  // namespace treadle::runtime
