// The pulses of gprMax's `#waveform`.
#pragma once

#include <string_view>

namespace treadle::gpr {

struct Pulse {
  std::string_view name;
  /// The highest frequency with 1% of the spectrum's peak, over the stated frequency.
  double bandwidth;
  double (*value)(double cycles, double frequency);
};

/// Throws an Error that lists the names.
const Pulse& pulse_named(std::string_view name);

struct Waveform {
  double at(double time) const { return amplitude * pulse->value(time * frequency, frequency); }
  double highest_frequency() const { return pulse->bandwidth * frequency; }

  const Pulse* pulse = nullptr;
  double amplitude = 0;
  double frequency = 0;
};

}  // namespace treadle::gpr
