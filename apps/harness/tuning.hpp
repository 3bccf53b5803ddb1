// The options of `treadle tune`, and of `--tune` on an application.
#pragma once

#include "harness/options.hpp"
#include "tune/tuner.hpp"

namespace treadle::harness {

class TuningOptions {
 public:
  /// `--ablate`, and the option called `budget`.
  void declare(Options& options, const std::string& budget);
  bool ablates() const { return ablates_; }
  bool has_budget() const { return seconds_.has_value(); }

  /// Shows its progress on a terminal.
  tune::Report tune(const driver::Home& home, const Signature& function, const Arguments& arguments,
                    const Device& device) const;

 private:
  std::optional<std::uint64_t> seconds_;
  bool ablates_ = false;
};

}  // namespace treadle::harness
