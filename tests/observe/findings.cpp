// Findings from real counts. The times are a model's, so that a busy machine changes nothing.
#include "profile/findings.hpp"

#include "observe/profiled.hpp"
#include "profile/limits.hpp"

namespace treadle::testing {
namespace {

using profile::Kind;

/// Every kernel is ten times as slow as its limit, in a sound program too.
void model_times(profile::Profile& profile) {
  profile.ceilings = {1e11, 5e10, 1e11, {{1e4, 2e10}}, 1e6};
  for (profile::Site& site : profile.sites) {
    const auto limit = profile::limit_of(profile, site);
    const bool moves = site.kind == Kind::upload || site.kind == Kind::download;
    site.times = {0, limit   ? 10 * limit->seconds + 1e-6 * static_cast<double>(site.calls)
                     : moves ? static_cast<double>(site.bytes) / 5e9
                             : 0};
  }
}

std::string first_finding(const std::string& function, Arguments arguments, const Device& device) {
  static const Program program = example("faults.tdl");
  profile::Profile profile =
      profiled(program, function, std::move(arguments), device, observe::Counted::sample);
  model_times(profile);
  const std::vector<profile::Finding> findings = profile::find_faults(profile);
  if (findings.empty()) return "none";
  const std::string line =
      lines_of(profile.sources.at(findings[0].place.file)).at(findings[0].place.line - 1);
  return findings[0].kind + ": " + line.substr(line.find_first_not_of(' '));
}

TEST_PROFILED(Findings, TransferInALoop) {
  // PoCL would share a larger array with the host.
  const Arguments arguments{{"n", Value::of(device.name().starts_with("opencl") ? 15000 : 100000)}};
  EXPECT_EQ(first_finding("round_trips", arguments, device),
            device.name().starts_with("cpu") ? "none" : "transfer: for i in 0..n / 1000 {");
  EXPECT_EQ(first_finding("stays_on_device", arguments, device), "none");
}

TEST_PROFILED(Findings, TooManyLaunches) {
  const Arguments arguments{{"rows", Value::of(1000)}};
  EXPECT_EQ(first_finding("many_launches", arguments, device),
            "launches: parallel column in 0..w {");
  EXPECT_EQ(first_finding("one_launch", arguments, device), "none");
}

TEST_PROFILED(Findings, Stride) {
  const Arguments arguments{{"n", Value::of(256)}};
  EXPECT_EQ(first_finding("signals_in_rows", arguments, device),
            "stride: level = level * 0.5 + x[signal, time];");
  EXPECT_EQ(first_finding("signals_in_columns", arguments, device), "none");
}

TEST_PROFILED(Findings, Divergence) {
  const Arguments arguments{{"n", Value::of(8192)}};
  EXPECT_EQ(first_finding("scattered_work", arguments, device),
            device.name().starts_with("opencl") ? "none" : "divergence: x = x * 0.5 + 1;");
  EXPECT_EQ(first_finding("packed_work", arguments, device), "none");
}

TEST_PROFILED(Findings, Contention) {
  const Arguments arguments{{"n", Value::of(1000000)}};
  EXPECT_EQ(first_finding("one_counter", arguments, device),
            "contention: chosen[i] = atomic_add(next[0], 1);");
  EXPECT_EQ(first_finding("running_total", arguments, device), "none");
}

TEST_PROFILED(Findings, SpillsAndImbalance) {
  profile::Profile profile{.device = device.name(), .ranks = 2};
  profile.sites = {{.calls = 1, .times = {8, 0}, .by_rank = {{4, 0}, {4, 0}}},
                   {0, Kind::region, "outer", {"a.cu", 3}, 2, {5, 0}, {{1, 0}, {4, 0}}},
                   {1, Kind::region, "inner", {"a.cu", 5}, 2, {5, 0}, {{1, 0}, {4, 0}}},
                   {2, Kind::kernel, "k", {}, 2, {0, 2}, {{0, 1}, {0, 1}}}};
  profile.sites[3].resources = {.registers = 64, .spilled_bytes = 256};
  const std::vector<profile::Finding> findings = profile::find_faults(profile);
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0].kind, "imbalance");
  EXPECT_EQ(findings[0].site, 2);
  EXPECT_EQ(findings[0].gain, 1.5);
  EXPECT_EQ(findings[1].kind, "spills");
  EXPECT_EQ(findings[1].place, (profile::Place{"a.cu", 5}));
}

}  // namespace
}  // namespace treadle::testing
