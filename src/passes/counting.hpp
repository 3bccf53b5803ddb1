// A twin of a kernel that also counts its work, for the profiler.
#pragma once

#include "base/target.hpp"
#include "passes/kernel.hpp"

namespace treadle::passes {

/// What one line does for each unit of a counter.
struct Weights {
  Location where;  ///< the call, for code that has come into the loop from another file
  int f32 = 0;
  int f64 = 0;
  int integer = 0;
  int bytes = 0;
  int strided_bytes = 0;
  int atomics = 0;
  int active = 0;  ///< these two are in lanes times operations
  int issued = 0;
};

/// A byte for each element of an argument, which the twin sets when it is used in one way.
struct Footprint {
  enum class Use { read, written, updated };

  std::size_t slot;
  Use use;
  bool takes_atomics = false;
};

/// After the kernel's own arguments, the twin takes the footprints and then the u64 counters, all
/// starting as zeros.
struct Counting {
  Kernel twin;  ///< finished
  std::vector<Footprint> footprints;
  std::vector<std::vector<Weights>> counters;
};

/// The twin has the schedule that `kernel` gets. `origins` are the host's.
Counting counting_twin(const Kernel& kernel, const std::vector<ir::Origin>& origins,
                       const Target& target, Variant variant);

}  // namespace treadle::passes
