// Counted work against what a pencil gives.
#include "observe/profiled.hpp"
#include "support/expectations.hpp"

namespace treadle::testing {
namespace {

using profile::Counts;
using profile::Kind;

Counts only_counts(const profile::Profile& profile) {
  const auto kernels = sites_of(profile, Kind::kernel);
  EXPECT_EQ(kernels.size(), 1);
  return kernels.at(0).counts.value();
}

Value zeros(const Shape& shape) { return Value::zeros(Scalar::f32, shape); }

TEST_PROFILED(Counts, Axpy) {
  constexpr int n = 100003;
  const Counts counts =
      only_counts(profiled(example("basics.tdl"), "axpy",
                           {{"a", Value::of(2.0F)}, {"x", zeros({n})}, {"y", zeros({n})}}, device));
  EXPECT_EQ(counts.work.f32, 2 * n);
  EXPECT_EQ(counts.work.f64 + counts.work.integer + counts.work.strided_bytes + counts.work.atomics,
            0);
  EXPECT_EQ(counts.work.bytes_accessed, 12 * n);
  EXPECT_EQ(counts.bytes_moved, 12 * n);
  EXPECT_GE(counts.work.lanes_active, 0.99 * counts.work.lanes_issued);
  EXPECT_LE(counts.work.lanes_active, counts.work.lanes_issued);
}

TEST_PROFILED(Counts, RelaxInFullAndFromASample) {
  constexpr int h = 50;
  constexpr int w = 131;
  constexpr int sweeps = 20;
  constexpr int inner = (h - 2) * (w - 2);
  const Program program = example("basics.tdl");
  for (const auto counted : {observe::Counted::all, observe::Counted::sample}) {
    const Counts counts = only_counts(
        profiled(program, "relax", {{"start", zeros({h, w})}, {"sweeps", Value::of(sweeps)}},
                 device, counted));
    EXPECT_EQ(counts.is_scaled, counted == observe::Counted::sample);
    EXPECT_EQ(counts.launches, counts.is_scaled ? 5 : sweeps);
    EXPECT_EQ(counts.work.f32, 4 * inner * sweeps);
    EXPECT_EQ(counts.work.bytes_accessed, 20 * inner * sweeps);
    // Every element but the corners is read.
    EXPECT_EQ(counts.bytes_moved, 4 * (h * w - 4 + inner) * sweeps);
    ASSERT_EQ(counts.lines.size(), 1);
    EXPECT_EQ(counts.lines[0].place.line, 56);
  }
}

TEST_PROFILED(Counts, TiledMatmul) {
  constexpr int m = 48;
  constexpr int k = 64;
  constexpr int n = 80;
  constexpr int tile = 16;
  const Counts counts = only_counts(profiled(example("teams.tdl"), "matmul",
                                             {{"a", zeros({m, k})}, {"b", zeros({k, n})}}, device));
  EXPECT_EQ(counts.work.f32, 2 * m * k * n);
  EXPECT_EQ(counts.work.bytes_accessed, 4 * (2 * m * k * n / tile + m * n));
  EXPECT_EQ(counts.bytes_moved, 4 * (m * k + k * n + m * n));
}

TEST_PROFILED(Counts, FollowTheDataAndNameTheCallOfALibraryFunction) {
  const Program program = Program::compile(R"(
    pub fn f(x: [n]f64) -> [n]f64 {
        var y: [n]f64;
        parallel i in 0..n {
            if x[i] > 0 {
                y[i] = exp(x[i]);
            }
        }
        return y;
    })",
                                           "data.tdl");
  std::vector<double> x(1024);
  for (std::size_t i = 0; i < x.size(); i += 4) x[i] = 1;
  const Counts counts = only_counts(profiled(program, "f", {{"x", Value::array(x)}}, device));
  EXPECT_EQ(counts.bytes_moved, 8 * (1024 + 256));
  ASSERT_EQ(counts.lines.size(), 2);
  EXPECT_EQ(counts.lines[1].place, (profile::Place{"data.tdl", 6}));
  const profile::Work& inside = counts.lines[1].work;
  EXPECT_GT(inside.f64, 10 * 256);
  EXPECT_EQ(4 * inside.lanes_active, inside.lanes_issued);
  EXPECT_EQ(inside.lanes_issued == 0, device.name().starts_with("opencl"));
}

TEST_PROFILED(Counts, LeaveEveryResultAndFailureAsItWas) {
  for (const char* name : {"teams", "prefix", "divergence", "resident", "messages"}) {
    SCOPED_TRACE(name);
    const auto path = source_path("tests/language/" + std::string(name) + ".tdl");
    observe::Recorder recorder(*device.backend(), observe::Counted::sample);
    expect_tests_hold(Program::load(path), text_of(path), device);
    const profile::Profile profile = recorder.take();
    for (const std::string& note : profile.notes)
      EXPECT_FALSE(note.starts_with("Counting")) << note;
    EXPECT_TRUE(std::ranges::any_of(profile.sites,
                                    [](const auto& site) { return site.counts.has_value(); }));
  }
}

}  // namespace
}  // namespace treadle::testing
