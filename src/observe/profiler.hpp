// Profiling the Treadle functions that are called on one device.
#pragma once

#include <memory>

#include "profile/profile.hpp"
#include "treadle/device.hpp"

namespace treadle::observe {

/// Which launches of each loop are run a second time, to count their work.
enum class Counted { none, sample, all };

bool is_profiled(const Device& device);

class Recorder;

/// Records each call of a Program on the device, from one thread at a time, while it lives.
class Profiler {
 public:
  /// Throws for the reference interpreter, and for a device that is being profiled.
  Profiler(const Device& device, Counted counted);
  ~Profiler();

  /// Ends the recording, measures the device if anything was counted, and adds the findings.
  profile::Profile finish();

 private:
  Device device_;
  std::unique_ptr<Recorder> recorder_;
};

}  // namespace treadle::observe
