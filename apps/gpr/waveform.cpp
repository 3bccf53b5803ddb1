#include "gpr/waveform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "formats/numbers.hpp"
#include "treadle/error.hpp"

namespace treadle::gpr {
namespace {

using std::numbers::pi;
using std::numbers::sqrt2;

/// Derivative 0, 1 or 2, in time, of exp(-(rate (t - delay))^2). `u` is rate (t - delay).
double bell(int derivative, double u, double rate) {
  return std::array{1.0, -2 * u * rate, (4 * u * u - 2) * rate * rate}[derivative] *
         std::exp(-u * u);
}

/// The bell that peaks after one cycle.
template <int derivative>
double narrow(double cycles, double frequency) {
  return bell(derivative, sqrt2 * pi * (cycles - 1), sqrt2 * pi * frequency);
}

/// The second derivative of the wider bell, whose spectrum peaks at the frequency.
double wide(double cycles, double frequency) {
  return bell(2, pi * (cycles - sqrt2), pi * frequency);
}

constexpr std::array<Pulse, 10> pulses{{
    {"ricker", 2.8, [](double cycles, double) { return -wide(cycles, 1 / pi) / 2; }},
    {"gaussian", 3.0, narrow<0>},
    {"gaussiandot", 3.6, narrow<1>},
    {"gaussianprime", 3.6, narrow<1>},
    {"gaussiandotnorm", 3.6,
     [](double cycles, double) { return narrow<1>(cycles, std::exp(0.5) / (2 * pi)); }},
    {"gaussiandotdot", 2.8, wide},
    {"gaussiandotdotnorm", 2.8, [](double cycles, double) { return wide(cycles, 1 / pi) / 2; }},
    {"gaussiandoubleprime", 3.9, narrow<2>},
    // Its corners spread its spectrum further, so this one is at 5%.
    {"sine", 3.7, [](double cycles, double) { return cycles > 1 ? 0 : std::sin(2 * pi * cycles); }},
    {"contsine", 1.5,
     [](double cycles, double) { return std::min(cycles / 4, 1.0) * std::sin(2 * pi * cycles); }},
}};

}  // namespace

const Pulse& pulse_named(std::string_view name) {
  std::string names;
  for (const Pulse& pulse : pulses) {
    if (pulse.name == formats::lower_case(name)) return pulse;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", pulse.name);
  }
  throw Error(fmt::format("the waveform {} is none of {}", formats::quote(name), names));
}

}  // namespace treadle::gpr
