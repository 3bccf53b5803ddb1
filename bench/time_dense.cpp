// Checks and times `linalg` for dense.py: time_dense dense_sizes.tdl DEVICE THREADS own|vendor
//
// Each line of input is `OPERATION TYPE SIDE TRANSFERS`. The answer is the best seconds of a warm
// call, and if TRANSFERS is 1 those of one whose arguments start and whose result ends on the host.
// With `vendor` it is `unused` if no such library would run.
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <ctime>
#include <iostream>

#include "treadle/program.hpp"

namespace treadle::bench {
namespace {

constexpr std::array operations{"add", "scale", "transpose", "product", "inverse"};
constexpr double patience = 0.1;
constexpr int least_calls = 3;

struct DenseTimer {
  double now() const {
    timespec time{};
    clock_gettime(has_one_thread ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  }

  double best_seconds(const std::function<void()>& prepare,
                      const std::function<void()>& work) const {
    double best = INFINITY;
    double total = 0;
    for (int calls = 0; calls < least_calls || total < patience; ++calls) {
      prepare();
      const double start = now();
      work();
      const double seconds = now() - start;
      best = std::min(best, seconds);
      total += seconds;
    }
    return best;
  }

  Value call(const Program& program, const std::string& name, Arguments arguments) const {
    return program.call(name, arguments, device);
  }

  std::string answer(const std::string& operation, bool is_single, std::int64_t side,
                     bool transfers) const {
    const auto number = [&](double value) {
      return is_single ? Value::of(static_cast<float>(value)) : Value::of(value);
    };
    const auto operand = [&](std::uint64_t seed) {
      return call(works, "operand",
                  {{"n", Value::of(side)},
                   {"seed", Value::of(seed)},
                   {"weight", number(2 * std::sqrt(side))}});
    };
    Arguments arguments{{"a", operand(1)}};
    if (operation == "add" || operation == "product") arguments["b"] = operand(2);
    if (operation == "scale") arguments["factor"] = number(2.5);
    const char* question = operation == "product" ? "vendor_multiplies" : "vendor_factors";
    if (device.uses_vendor() && !call(linalg, question, arguments).as<bool>()) return "unused";

    Value result = linalg.call(operation, arguments, device);
    const std::int64_t which = std::ranges::find(operations, operation) - operations.begin();
    const auto error = call(works, "error",
                            {{"operation", Value::of(which)},
                             {"result", result},
                             {"a", arguments["a"]},
                             {"b", arguments[arguments.contains("b") ? "b" : "a"]}})
                           .as<double>();
    if (!(error < (is_single ? 1e-4 : 1e-12)))
      throw Error(fmt::format("{} of side {} has a relative error of {}", operation, side, error));

    const auto work = [&] { result = linalg.call(operation, arguments, device); };
    // Without its result, a call can reuse the memory.
    const double resident = best_seconds([&] { result = Value(); }, work);
    if (!transfers) return fmt::format("{}", resident);
    const auto start_on_host = [&] {
      result = Value();
      for (auto& argument : arguments) argument.second.mutable_bytes();
    };
    return fmt::format("{} {}", resident, best_seconds(start_on_host, [&] {
                         work();
                         result.bytes();
                       }));
  }

  Program works;
  Device device;
  bool has_one_thread;  ///< then its processor time counts, which other programs do not lengthen
  Program linalg = Program::library("linalg");
};

}  // namespace
}  // namespace treadle::bench

int main(int count, char** words) try {
  using namespace treadle;
  if (count != 5) throw Error("usage: time_dense dense_sizes.tdl DEVICE THREADS own|vendor");
  const int threads = std::stoi(words[3]);
  const Device device = Device::open(words[2], threads);
  const bench::DenseTimer timer{
      Program::load(words[1]),
      std::string_view(words[4]) == "own" ? device.without_vendor() : device,
      device.name().starts_with("cpu") && threads == 1};
  std::string operation;
  std::string type;
  std::int64_t side = 0;
  bool transfers = false;
  while (std::cin >> operation >> type >> side >> transfers)
    std::cout << timer.answer(operation, type == "f32", side, transfers) << '\n' << std::flush;
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
