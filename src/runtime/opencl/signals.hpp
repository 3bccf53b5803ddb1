// Keeping the host program's signal handlers.
#pragma once

#include <array>
#include <csignal>

namespace treadle::runtime::opencl {

/// Puts back those that change while it lives. PoCL and its LLVM install their own, after which a
/// JVM, for one, divides by zero without a fault.
class KeptSignals {
 public:
  KeptSignals() {
    for (int signal = 1; signal < count; ++signal) sigaction(signal, nullptr, &actions_[signal]);
  }
  KeptSignals(const KeptSignals&) = delete;
  KeptSignals& operator=(const KeptSignals&) = delete;
  ~KeptSignals() {
    for (int signal = 1; signal < count; ++signal) {
      struct sigaction now {};
      sigaction(signal, nullptr, &now);
      if (now.sa_handler != actions_[signal].sa_handler)
        sigaction(signal, &actions_[signal], nullptr);
    }
  }

 private:
  static constexpr int count = 32;
  std::array<struct sigaction, count> actions_{};
};

}  // namespace treadle::runtime::opencl
