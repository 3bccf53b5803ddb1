#include "observe/ceilings.hpp"

#include <algorithm>

#include "runtime/device.hpp"
#include "treadle/program.hpp"

namespace treadle::embedded {
std::string_view ceilings_program(std::string_view file_name);
}

namespace treadle::observe {
namespace {

constexpr double operations_a_round = 24;
constexpr double least_seconds = 0.005;
constexpr int trials = 5;

class Bench {
 public:
  explicit Bench(const Device& device)
      : device_(device),
        program_(Program::compile(std::string(embedded::ceilings_program("ceilings.tdl")),
                                  "ceilings.tdl")) {}

  template <class T>
  double arithmetic(const std::string& function, T factor, T addend) const {
    const std::int64_t items = device_.backend()->target.warp > 1 ? 1 << 22 : 1 << 16;
    return static_cast<double>(items) * operations_a_round *
           rounds_a_second(function, 16,
                           {{"items", Value::of(items)},
                            {"factor", Value::of(factor)},
                            {"addend", Value::of(addend)}});
  }

  double sweeps_a_second(std::int64_t elements) const {
    Arguments length{{"n", Value::of(elements)}};
    Arguments arrays;
    for (const char* name : {"x", "y"}) arrays[name] = program_.call("ones", length, device_);
    return rounds_a_second("stream", 2, std::move(arrays));
  }

 private:
  double rounds_a_second(const std::string& function, int rounds, Arguments arguments) const {
    const auto seconds = [&] {
      arguments["rounds"] = Value::of(rounds);
      const double start = runtime::host_clock();
      program_.call(function, arguments, device_);
      return runtime::host_clock() - start;
    };
    seconds();
    // A call that the system interrupts seems long enough, so a second has to agree.
    for (int long_calls = 0; long_calls < 2 && rounds < 1 << 24;) {
      long_calls = seconds() < least_seconds ? 0 : long_calls + 1;
      if (long_calls == 0) rounds *= 2;
    }
    double best = seconds();
    for (int trial = 1; trial < trials; ++trial) best = std::min(best, seconds());
    return rounds / best;
  }

  const Device& device_;
  Program program_;
};

}  // namespace

profile::Ceilings measure_ceilings(const Device& device) {
  const Bench bench(device);
  profile::Ceilings ceilings{.f32 = bench.arithmetic("multiply_add", 0.5F, 1.0F),
                             .f64 = bench.arithmetic("multiply_add", 0.5, 1.0),
                             .integer = bench.arithmetic("add_and_flip", 0x9E3779B9U, 7U),
                             .launches = bench.sweeps_a_second(1)};
  // A smaller size cannot be slower, except by the cost of its launches.
  double rate = 0;
  for (std::int64_t elements = 1 << 25; elements >= 1 << 11; elements /= 4) {
    const double bytes = 12.0 * static_cast<double>(elements);
    rate = std::max(rate, bytes * bench.sweeps_a_second(elements));
    ceilings.bandwidths.insert(ceilings.bandwidths.begin(), {bytes, rate});
  }
  return ceilings;
}

}  // namespace treadle::observe
