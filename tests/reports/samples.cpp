#include "reports/samples.hpp"

#include <regex>

#include "profile/collector.hpp"

namespace treadle::reports {

using profile::Kind;

profile::Profile solver() {
  profile::Collector collector;
  const std::string file = "demo/heat.tdl";
  const int compile = collector.site(0, Kind::compile, "heat");
  const int solve = collector.site(0, Kind::region, "solve", {file, 2});
  const int relax = collector.site(solve, Kind::kernel, "relax", {file, 4});
  const int download = collector.site(solve, Kind::download, "grid", {file, 7});
  const auto add = [&](int site, int track, double begin, double end) {
    collector.add(site, track, begin / 1000, end / 1000);
  };
  for (const int rank : {0, 1}) {
    const int host = collector.track(rank, "main", false);
    const int queue = collector.track(rank, "queue", true);
    add(0, host, 0, 100);
    add(compile, host, 0, 10);
    add(solve, host, 10, 50 + 40 * rank);
    for (const int begin : {10, 30}) {
      add(relax, queue, begin, begin + 5);
      add(download, queue, begin + 5, begin + 15);
    }
  }
  collector[0].calls = collector[compile].calls = collector[solve].calls = 2;
  collector[relax].calls = collector[download].calls = 4;
  collector[solve].peak_bytes = 8'000'000;
  collector[download].bytes = 16'000'000;
  collector[relax].iterations = 4e6;
  collector[relax].resources = {32, 16, 2048, 256, 0.75};
  const profile::Work work{16e6, 2e6, 1e6, 80e6, 4e6, 1000, 24e6, 32e6};
  collector[relax].counts = {2, true, work, 32e6, 10, {{{file, 5}, work}}};

  profile::Profile profile = collector.take();
  profile.command = "treadle profile demo/heat.tdl heat";
  profile.device = "cuda: Example GPU";
  profile.ceilings = {1e11, 5e10, 8e10, {{1e6, 2e10}, {8e6, 4e9}}, 2e5};
  profile.findings = {{"transfer", download, {file, 7}, "Keep `grid` on the device.", 0.03}};
  profile.notes = {"Page faults were not measured."};
  profile.sources[file] = R"(fn heat(grid: inout [n]f32) {
  @profile("solve")
  for step in 0..2 {
    parallel i in 1..n - 1 {
      next[i] = (grid[i - 1] + grid[i + 1]) / 2
    }
    print(grid[0])
  }
}
)";
  return profile;
}

profile::Profile launches(int count) {
  profile::Collector collector;
  const int host = collector.track(0, "main", false);
  const int queue = collector.track(0, "queue", true);
  const int steps = collector.site(0, Kind::region, "steps");
  for (int i = 0; i < count; ++i) {
    const int kernel = collector.site(steps, Kind::kernel, std::string(1, 'a' + i % 3));
    collector.add(kernel, queue, i * 5e-6, i * 5e-6 + 3e-6);
    ++collector[kernel].calls;
  }
  collector[steps].calls = 1;
  for (const int site : {steps, 0}) collector.add(site, host, 0, count * 5e-6);
  return collector.take();
}

profile::Profile named(const std::string& text) {
  profile::Profile profile = solver();
  profile.command = profile.device = profile.notes[0] = text;
  for (profile::Site& site : profile.sites) site.name = site.place.file = text;
  for (profile::Track& track : profile.tracks) track.name = text;
  profile.findings = {{text, 3, {text, 1}, text, 0.01}};
  profile.sources = {{text, text}};
  return profile;
}

std::string cells(const std::string& table) {
  return std::regex_replace(table, std::regex("  +"), "|");
}

}  // namespace treadle::reports
