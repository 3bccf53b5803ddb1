// The tree of sites.
#include <fmt/core.h>

#include "observe/profiled.hpp"
#include "support/expectations.hpp"

namespace treadle::testing {
namespace {

using observe::Counted;
using profile::Kind;

/// A line for each region, loop and kernel.
std::string outline(const profile::Profile& profile, int parent = 0,
                    const std::string& indent = "") {
  std::string text;
  for (int i = 0; i < std::ssize(profile.sites); ++i) {
    const profile::Site& site = profile.sites[i];
    if (site.parent != parent || site.kind > Kind::kernel) continue;
    text += fmt::format("{}{} :{} x{}\n{}", indent, site.name, site.place.line, site.calls,
                        outline(profile, i, indent + "  "));
  }
  return text;
}

constexpr const char* nested = R"(@profile("bump <b>")
fn bump(inout x: [n]f32, stop: bool) {
    parallel i in 0..n { x[i] += 1; }
    if stop { return; }
    @profile("again")
    parallel i in 0..n { x[i] *= 2; }
}
pub fn f(n: i64, steps: i32) -> [n]f32 {
    var x: [n]f32;
    for step in 0..steps {
        @profile("step") {
            bump(x, step % 2 == 0);
            if step == 1 { continue; }
            if step == 4 { break; }
            @profile("rest")
            parallel i in 0..n {
                @profile("inside")
                x[i] -= 1;
            }
        }
    }
    @profile("last")
    parallel i in 0..n { x[i] = x[i] / 2; }
    return x;
})";

TEST_PROFILED(Regions, NestAndEndAtEveryWayOut) {
  const profile::Profile profile =
      profiled(Program::compile(nested, "nested.tdl"), "f",
               {{"n", Value::of(1000)}, {"steps", Value::of(9)}}, device, Counted::none);
  EXPECT_EQ(outline(profile), R"(f :8 x1
  for step in 0..steps :10 x1
    step :11 x5
      bump <b> :2 x5
        parallel i in 0..n :3 x5
        again :5 x2
          parallel i in 0..n :6 x2
      rest :15 x3
        parallel i in 0..n :16 x3
  last :22 x1
    parallel i in 0..n :23 x1
)");
  EXPECT_TRUE(profile.notes.at(0).starts_with("The region \"inside\" at nested.tdl:17:"))
      << profile.notes[0];
  EXPECT_EQ(profile.sources.at("nested.tdl"), nested);
  EXPECT_EQ(profile.sites[0].peak_bytes, 4000);
  for (const profile::Site& site : sites_of(profile, Kind::kernel)) {
    EXPECT_GT(site.times.device, 0);
    EXPECT_LE(site.times.host, profile.sites[site.parent].times.host);
    EXPECT_FALSE(site.counts);
    EXPECT_EQ(site.resources && site.resources->registers > 0, device.name().starts_with("cuda"));
  }
}

TEST_PROFILED(Regions, EndInTimeThoughTheyHoldACheckOrAReturn) {
  const Program program = Program::compile(R"(fn part(inout x: [n]f32, k: i64) {
    @profile("first") {
        parallel i in 0..n { x[i] += 1; }
        if k == 7 { return; }
    }
    @profile("second")
    parallel i in 0..n { x[i] *= 2; }
}
pub fn f(inout x: [n]f32, k: i64) {
    @profile("outer") {
        part(x, k);
        parallel i in 0..n { x[i] -= 1; }
        assert(k < 9, "k is large");
        x[k] = 0;
    }
    @profile("host") {
        x[k + 1] = 0;
    }
    parallel i in 0..n { x[i] /= 2; }
})",
                                           "ends.tdl");
  const Arguments arguments{{"x", Value::array(std::vector<float>(10))}, {"k", Value::of(1)}};
  EXPECT_EQ(outline(profiled(program, "f", arguments, device, Counted::none)), R"(f :9 x1
  outer :10 x1
    first :2 x1
      parallel i in 0..n :3 x1
    second :6 x1
      parallel i in 0..n :7 x1
    parallel i in 0..n :12 x1
  host :16 x1
  parallel i in 0..n :19 x1
)");
}

TEST_PROFILED(Regions, DoNotChangeTheCode) {
  const std::string marked =
      "pub fn f(x: [n]f32) -> f32 {\n @profile(\"a\")\n let y = x * x;\n return sum(y);\n}";
  std::string plain = marked;
  plain.erase(plain.find('@'), 13);
  const auto code = [&](const std::string& source) {
    const Program program = Program::compile(source, "same.tdl");
    return program.explain("f", device) + program.emit("f", EmitTarget::host) +
           program.emit("f", EmitTarget::cuda);
  };
  EXPECT_EQ(code(marked), code(plain));
}

TEST_PROFILED(Regions, HoldTheLoopsOfALibraryCall) {
  const Program program = Program::compile(
      "import sort;\npub fn f(x: [n]u32) -> [n]u32 {\n return sort.sorted(x);\n}", "caller.tdl");
  const profile::Profile profile =
      profiled(program, "f", {{"x", Value::array(std::vector<std::uint32_t>(100000, 3))}}, device,
               Counted::none);
  const auto call = std::ranges::find(profile.sites, "sorted", &profile::Site::name);
  ASSERT_NE(call, profile.sites.end());
  EXPECT_EQ(call->place, (profile::Place{"caller.tdl", 3}));
  EXPECT_EQ(call->calls, 1);
  EXPECT_GT(profile::totals_of(profile)[call - profile.sites.begin()].device_seconds, 0);
}

TEST_PROFILED(Regions, HaveEachTransferWithItsBytes) {
  const profile::Profile profile =
      profiled(example("faults.tdl"), "round_trips",
               {{"n", Value::of(10000)}, {"steps", Value::of(6)}}, device, Counted::sample);
  const auto downloads = sites_of(profile, Kind::download);
  if (device.name().starts_with("cpu")) {
    EXPECT_EQ(profile::totals_of(profile)[0].transfers, 0);
    return;
  }
  EXPECT_EQ(downloads.at(0).name, "download x");
  EXPECT_EQ(downloads[0].place.line, 18);
  EXPECT_EQ(downloads[0].calls, 6);
  EXPECT_EQ(downloads[0].bytes, 6 * 40000);
  EXPECT_EQ(sites_of(profile, Kind::upload).at(0).bytes, 5 * 40000);
}

TEST_PROFILED(Regions, HaveNoTransferOfALargeArrayThatTheHostShares) {
  const Program program = Program::compile(
      R"(pub fn f(x: [n]i32, inout y: [n]i32) -> [n]i32 {
             var z = x + 1;
             for step in 0..3 {
                 y += z;
                 for i in 0..n { z[i] *= 2; }
             }
             return z + y;
         })",
      "f.tdl");
  std::vector<std::int32_t> own(100000, 5);
  Arguments arguments{{"x", Value::array(std::vector<std::int32_t>(own.size(), 1))},
                      {"y", Value::borrow(Type::of(Scalar::i32, {100000}), own.data())}};
  std::optional<observe::Recorder> recorder(std::in_place, *device.backend(), Counted::none);
  Value result = program.call("f", arguments, device);
  EXPECT_EQ(own, std::vector<std::int32_t>(own.size(), 5 + 2 + 4 + 8));
  EXPECT_EQ(std::ranges::count(result.elements<std::int32_t>(), 16 + 19), own.size());
  const bool has_own_memory = device.backend()->target.warp > 1;
  EXPECT_EQ(profile::totals_of(recorder->take())[0].transfers > 0, has_own_memory);
  recorder.reset();

  // What the host writes into a result is what the next call reads.
  result.mutable_elements<std::int32_t>()[7] = -1;
  arguments["x"] = result;
  EXPECT_EQ(program.call("f", arguments, device).elements<std::int32_t>()[7], 19);
}

TEST_PROFILED(Regions, OutliveAFailedCall) {
  const Program program = Program::compile(
      "pub fn f(x: [n]f32, k: i64) -> f32 { var t: f32 = 0; @profile(\"r\") parallel i in 0..n { t "
      "+= x[i + k]; } return t; }",
      "fails.tdl");
  observe::Recorder recorder(*device.backend(), Counted::all);
  Arguments arguments{{"x", Value::array(std::vector<float>(10, 1))}, {"k", Value::of(1)}};
  EXPECT_NE(error_of([&] { program.call("f", arguments, device); }), "");
  arguments["k"] = Value::of(0);
  EXPECT_EQ(program.call("f", arguments, device).as<float>(), 10);
  EXPECT_TRUE(outline(recorder.take()).starts_with("f :1 x2\n  r :1 x2\n"));
}

TEST_PROFILED(Regions, OfManyLaunchesKeepFewSpans) {
  const profile::Profile profile = profiled(example("faults.tdl"), "many_launches",
                                            {{"rows", Value::of(60000)}}, device, Counted::sample);
  EXPECT_EQ(sites_of(profile, Kind::kernel).at(0).calls, 60000);
  EXPECT_LE(profile.spans.size(), profile::Collector::max_spans);
}

}  // namespace
}  // namespace treadle::testing
