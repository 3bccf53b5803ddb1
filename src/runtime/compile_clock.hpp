// The time that a thread has spent on compiling, which a report of speed leaves out.
#pragma once

#include "runtime/observer.hpp"

namespace treadle::runtime {

/// Its life counts as compiling. One may stand inside another.
class Compiling {
 public:
  Compiling() = default;
  Compiling(const Compiling&) = delete;
  Compiling& operator=(const Compiling&) = delete;
  ~Compiling() { total() = before_ + (host_clock() - start_); }

  static double seconds() { return total(); }

 private:
  static double& total() {
    thread_local double seconds = 0;
    return seconds;
  }

  double before_ = total();
  double start_ = host_clock();
};

}  // namespace treadle::runtime
