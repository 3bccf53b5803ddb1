// Error rates by simulation, and their table, CSV and picture.
#pragma once

#include <string>
#include <vector>

#include "harness/own_function.hpp"

namespace treadle::ldpc {

struct Experiment {
  Arguments decoder;  ///< every argument of `decode` but the ratios
  double rate = 0;
  std::uint64_t seed = 0;
  std::int64_t max_frames = 0;
  std::int64_t enough_errors = 0;
};

struct Tally {
  double decibels = 0;  ///< Eb/N0
  std::int64_t frames = 0;
  std::int64_t bits = 0;
  std::int64_t frame_errors = 0;
  std::int64_t bit_errors = 0;
  std::int64_t iterations = 0;

  double frame_error_rate() const { return share(frame_errors, frames); }
  double bit_error_rate() const { return share(bit_errors, bits); }
  double mean_iterations() const { return share(iterations, frames); }

 private:
  static double share(std::int64_t part, std::int64_t all) {
    return static_cast<double>(part) / static_cast<double>(all);
  }
};

/// It counts frames in order up to the last error that is wanted, so every device gives the same.
Tally simulate(const Experiment& experiment, double decibels, const Device& device);

constexpr std::string_view table_heading =
    "Eb/N0      frames  in error  bit errors        FER        BER  iterations\n";
std::string table_row(const Tally& tally);
std::string csv_of(const std::vector<Tally>& curve);
std::string plot_of(const std::vector<Tally>& curve, const std::string& title);

}  // namespace treadle::ldpc
