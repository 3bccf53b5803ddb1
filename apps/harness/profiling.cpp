#include "harness/profiling.hpp"

#include <fmt/core.h>

#include <fstream>

#include "base/cluster/collectives.hpp"
#include "formats/numbers.hpp"
#include "harness/ranks.hpp"
#include "profile/over_ranks.hpp"
#include "reports/reports.hpp"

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
  // Counting stops a rank's clock while those of the others run.
  const bool can_count = cluster::size() == 1;
  if (!can_count && counted_.value_or(Counted::none) != Counted::none)
    throw UsageError("--count: work is counted only in a run of one rank");
  cluster::meet("the start of the profile");
  profiler_.emplace(device, counted_.value_or(can_count ? Counted::sample : Counted::none));
}

profile::Profile Profiling::finish() {
  profile::Profile profile = profiler_->finish();
  if (cluster::size() > 1) {
    std::vector<profile::Profile> ranks;
    for (const std::string& text : cluster::gather(reports::to_json(profile)))
      ranks.push_back(reports::from_json(text));
    if (!is_first_rank()) return profile;
    profile = profile::over_ranks(ranks);
    profile.notes.emplace_back("Work is counted only in a run of one rank.");
  }
  profile.command = command_line();
  files.write(profile);
  return profile;
}

}  // namespace treadle::harness
