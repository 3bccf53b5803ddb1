// Times warm calls of one function, with its arguments already on the device.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>

#include "base/files.hpp"
#include "cli/invocation.hpp"
#include "formats/format.hpp"

namespace treadle::bench {
namespace {

using Words = std::vector<std::string>;

/// From the words `FILE [FUNCTION] name=value ...`.
struct Call {
  explicit Call(const Words& words) : program(Program::load(words.at(0))) {
    const cli::Invocation invocation({words.begin() + 1, words.end()});
    function = &invocation.function_in(program, words[0]);
    arguments = invocation.arguments_for(*function);
  }

  Value on(const Device& device) { return program.call(function->name, arguments, device); }

  Program program;
  const Signature* function;
  Arguments arguments;
};

struct Request {
  Words call;
  std::vector<Words> makers;
  Words digest;
  std::string output;
  std::string device = "auto";
  int threads = 0;
  int calls = 5;
  bool no_vendor = false;
  bool transfers = false;
  bool pins = false;
};

void save(const Value& value, const std::string& path) {
  const formats::Format* format = formats::find_format(path);
  if (format == nullptr || value.is_record()) {
    throw Error(fmt::format("cannot write {}: that needs a number or an array, and a .npy", path));
  }
  write_file(path, format->write(value, Type::of(value.scalar(), value.shape())));
}

/// As when the host has changed it, so that a device needs it again.
void bring_to_host(Value& value) {
  for (Value& field : value.fields()) bring_to_host(field);
  if (!value.is_record()) value.mutable_bytes();
}

void run(const Request& request) {
  Device device = Device::open(request.device, request.threads);
  if (request.no_vendor) device = device.without_vendor();
  Call timed(request.call);
  for (const Words& maker : request.makers) {
    timed.arguments[maker.at(0)] = Call({maker.begin() + 1, maker.end()}).on(device);
  }

  std::vector<std::shared_ptr<void>> pins;
  for (auto& [name, argument] : timed.arguments) {
    constexpr std::size_t least_pinned = 1 << 20;  // smaller arrays may share a page
    if (!request.pins || argument.is_record() || argument.count() < least_pinned) continue;
    pins.push_back(device.pin(argument.mutable_bytes(),
                              argument.parts().count() * size_of(argument.scalar())));
  }

  Value result = timed.on(device);
  std::vector<double> seconds;
  double processor = HUGE_VAL;  // the least of a call, over all threads
  for (int call = 0; call < request.calls; ++call) {
    result = Value();  // so that the call can reuse its memory
    if (request.transfers) {
      for (auto& argument : timed.arguments) bring_to_host(argument.second);
    }
    const std::clock_t ticks = std::clock();
    const auto start = std::chrono::steady_clock::now();
    result = timed.on(device);
    if (request.transfers) bring_to_host(result);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    seconds.push_back(time.count());
    processor = std::min(processor, static_cast<double>(std::clock() - ticks) / CLOCKS_PER_SEC);
  }
  std::sort(seconds.begin(), seconds.end());

  if (!request.digest.empty()) {
    Call digest(request.digest);
    digest.arguments[digest.function->parameters.at(0).name] = result;
    result = digest.on(device);
  }
  if (!request.output.empty()) save(result, request.output);
  fmt::print("{{\"device\": \"{}\", \"best\": {}, \"median\": {}, \"processor\": {}}}\n",
             device.name(), seconds[0], seconds[seconds.size() / 2], processor);
}

}  // namespace
}  // namespace treadle::bench

int main(int argc, char** argv) {
  treadle::bench::Request request;
  CLI::App app("Prints the best, median and processor seconds of warm calls, as JSON");
  app.add_option("CALL", request.call, "FILE [FUNCTION] name=value ..., as for `treadle run`")
      ->required();
  app.add_option("--make", request.makers, "NAME CALL: that call's result is the argument NAME");
  app.add_option("--digest", request.digest, "CALL: its first argument is the result to replace");
  app.add_option("-o,--output", request.output, "Write the result to this .npy file");
  app.add_option("--device", request.device, "As for `treadle run`");
  app.add_option("--threads", request.threads, "CPU threads (default: every core)");
  app.add_flag("--no-vendor", request.no_vendor, "As for `treadle run`");
  app.add_flag("--transfers", request.transfers,
               "Arguments start on the host, and the result ends there");
  app.add_flag("--pin", request.pins, "Large arguments that are only read are in pinned memory");
  app.add_option("--calls", request.calls, "Timed calls, after one that compiles (default: 5)")
      ->check(CLI::Range(1, 1000000));
  CLI11_PARSE(app, argc, argv);
  try {
    treadle::bench::run(request);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
