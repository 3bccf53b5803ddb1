#include "harness/profiling.hpp"

#include <fmt/core.h>

#include <fstream>

#include "formats/numbers.hpp"

namespace treadle::harness {

namespace {

using observe::Counted;

std::string command_line() {
  std::ifstream words("/proc/self/cmdline");
  std::string line = "treadle";
  std::string word;
  std::getline(words, word, '\0');
  while (std::getline(words, word, '\0')) line += " " + word;
  return line;
}

}  // namespace

void Profiling::declare(Options& options) {
  files.declare(options);
  options.add({"--count", "WHICH",
               "The launches whose work is counted: none, sample or all (default: sample)",
               Option::Count::optional, [this](const std::string& which) {
                 if (which != "none" && which != "sample" && which != "all")
                   throw Error(fmt::format("{} is not none, sample or all", formats::quote(which)));
                 counted_ = which == "none"  ? Counted::none
                            : which == "all" ? Counted::all
                                             : Counted::sample;
               }});
}

void Profiling::start(const Device& device) {
  profiler_.emplace(device, counted_.value_or(Counted::sample));
}

profile::Profile Profiling::finish() {
  profile::Profile profile = profiler_->finish();
  profile.command = command_line();
  files.write(profile);
  return profile;
}

}  // namespace treadle::harness
