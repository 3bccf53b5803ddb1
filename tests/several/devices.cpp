// Real devices that share loops, and one whose memory is too small.
#include "support/devices.hpp"

#include <cstdlib>
#include <numeric>
#include <set>
#include <thread>

#include "observe/profiled.hpp"
#include "runtime/library.hpp"
#include "support/expectations.hpp"

namespace treadle::testing {
namespace {

using ::testing::IsSubstring;

const std::vector<std::string> pairs{"cpu+cpu", "cpu+opencl", "cuda+cpu"};
const std::vector<std::string> with_own_memory{"opencl", "cuda"};

/// Otherwise the clock would decide whether these small loops are split.
const int splits_always = setenv("TREADLE_SPLIT", "always", 1);

constexpr const char* works = R"(
    pub fn smooth(x: [n]i32) -> ([n]i32, i64) {
        var out: [n]i32;
        var total = 0;
        @progress
        parallel i in 0..n {
            out[i] = x[max(i - 1, 0)] + x[min(i + 1, n - 1)];
            total += x[i];
        }
        return (out, total);
    }
    pub fn scatter(x: [n]i32) -> [n]i32 {
        var out: [n]i32;
        @disjoint(out)
        parallel i in 0..n { out[x[i]] = i32(i); }
        return out;
    }
    pub fn chain(x: [n]i32) -> i64 {
        var a: [n]i32;
        var b: [n]i32;
        parallel i in 0..n { a[i] = x[i] + 1; }
        parallel i in 0..n { b[i] = a[n - 1 - i]; }
        var total = 0;
        parallel i in 0..n { total += b[i] + x[i]; }
        return total;
    }
    pub fn far_apart(inout x: [n]i32) -> i64 {
        parallel i in 1..n { x[i] += x[0] + 1; }
        var sums: [n]i64;
        parallel i in 0..n { sums[i] = x[i] + x[n - 1 - i]; }
        var total = 0;
        parallel i in 0..n - n / 3 { total += sums[i] + sums[i + n / 3]; }
        return total;
    }
    pub fn revisits(n: i64, m: i64) -> i64 {
        var total = 0;
        parallel i in 0..n {
            var seen: [m]i32;
            var x = i + 1;
            while x != 1 {
                x = select(x % 2 == 0, x / 2, 3 * x + 1);
                total += seen[x % m];
                seen[x % m] += 1;
            }
        }
        return total;
    }
    pub fn endless(n: i64, step: u32) -> i64 {
        var total = 0;
        parallel i in 0..n {
            var state = u32(i) | 1;
            while state != 0 { state *= step; total += 1; }
        }
        return total;
    })";

Arguments counting(std::size_t count) {
  std::vector<std::int32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return {{"x", Value::array(numbers)}};
}

void expect_smooth(const Device& device, std::int32_t count) {
  Arguments arguments = counting(count);
  std::int64_t reported = 0;
  const CallOptions options{.progress = [&](std::int64_t ended, std::int64_t all) {
    reported += ended;
    EXPECT_EQ(all, count);
  }};
  const Value result =
      Program::compile(works, "works.tdl").call("smooth", arguments, device, options);
  const auto out = result.fields()[0].elements<std::int32_t>();
  for (std::int32_t i = 0; i < count; ++i)
    ASSERT_EQ(out[i], std::max(i - 1, 0) + std::min(i + 1, count - 1)) << i;
  EXPECT_EQ(result.fields()[1].elements<std::int64_t>()[0], std::int64_t{count} * (count - 1) / 2);
  EXPECT_EQ(reported, count);
}

void run_loops(const Device& device) {
  const auto path = source_path("tests/several/loops.tdl");
  expect_tests_hold(Program::load(path), text_of(path), device);
}

void show_each_device(const Device& device) {
  expect_smooth(device, 100'000);
  const profile::Profile profile = profiled(Program::compile(works, "works.tdl"), "smooth",
                                            counting(100'000), device, observe::Counted::none);
  std::set<int> tracks;
  for (const profile::Span& span : profile.spans) {
    if (profile.sites[span.site].kind == profile::Kind::kernel &&
        profile.tracks[span.track].is_device)
      tracks.insert(span.track);
  }
  EXPECT_EQ(tracks.size(), 2);
}

void explain_choices(const Device& device) {
  const Program program = Program::compile(works, "works.tdl");
  const std::string split = program.explain("smooth", device);
  EXPECT_PRED_FORMAT2(IsSubstring, "slices      `x`, `out`", split);
  EXPECT_PRED_FORMAT2(IsSubstring, "merges      `total`", split);
  EXPECT_PRED_FORMAT2(IsSubstring, "the first index that it writes in `out` does not follow",
                      program.explain("scatter", device));
}

void stop_every_device(const Device& device) {
  const Program program = Program::compile(works, "works.tdl");
  std::stop_source source;
  Arguments ending{{"n", Value::of(std::int64_t{1000})}, {"step", Value::of(std::uint32_t{2})}};
  Arguments endless{{"n", Value::of(std::int64_t{1000})}, {"step", Value::of(std::uint32_t{3})}};
  program.call("endless", ending, device, {.stop = source.get_token()});
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    source.request_stop();
  });
  EXPECT_THROW(program.call("endless", endless, device, {.stop = source.get_token()}), Stopped);
  for (const Device& member : device.members())
    EXPECT_EQ(program.call("endless", ending, member).elements<std::int64_t>()[0], 32'000);
}

void leave_no_context_current(const Device& device) {
  expect_smooth(device, 100'000);
  void* context = &context;
  runtime::Library("libcuda.so.1").find<int(void**)>("cuCtxGetCurrent")(&context);
  EXPECT_EQ(context, nullptr);
}

/// The clock chooses among the GPU, both and the whole CPU, and each must give the same.
void choose_freely(const Device& device) {
  unsetenv("TREADLE_SPLIT");
  for (int call = 0; call < 5; ++call) expect_smooth(device, 20'000'000);
  setenv("TREADLE_SPLIT", "always", 1);
}

/// The device has 4 MiB.
void run_in_little_memory(const Device& device) {
  expect_smooth(device, 3'000'000);
  const Program program = Program::compile(works, "works.tdl");
  // There is room for the scratch memory of one group.
  Arguments sizes{{"n", Value::of(std::int64_t{256})}, {"m", Value::of(std::int64_t{600})}};
  EXPECT_EQ(program.call("revisits", sizes, device).elements<std::int64_t>()[0], 770);
  // Any two of the three arrays fit.
  Arguments fitting = counting(400'000);
  EXPECT_EQ(program.call("chain", fitting, device).elements<std::int64_t>()[0],
            400'000LL * 400'000);
  // Of `x` there is room for one copy, and of `sums` for one window.
  Arguments wide = counting(600'000);
  EXPECT_EQ(program.call("far_apart", wide, device).elements<std::int64_t>()[0],
            800'000LL * 600'001 - 2);
  // What `fitting` holds leaves only the margin, in which pieces still have thousands of rows.
  const profile::Profile profile =
      profiled(program, "far_apart", counting(600'000), device, observe::Counted::none);
  std::uint64_t copies = 0;
  for (const profile::Site& site : profile.sites)
    copies += site.kind == profile::Kind::download ? site.calls : 0;
  EXPECT_LT(copies, 600);
  Arguments large = counting(3'000'000);
  EXPECT_PRED_FORMAT2(IsSubstring, "as each would need much of an array that it writes",
                      error_of([&] { program.call("far_apart", large, device); }));
  EXPECT_PRED_FORMAT2(IsSubstring, "cannot run in pieces, as the first index",
                      error_of([&] { program.call("scatter", large, device); }));
}

const bool are_added =
    add_device_tests("Several", "Loops", run_loops, pairs) &&
    add_device_tests("Several", "Timeline", show_each_device, pairs) &&
    add_device_tests("Several", "Explain", explain_choices, pairs) &&
    add_device_tests("Several", "Stop", stop_every_device, {"cpu+cpu", "cuda+cpu"}) &&
    add_device_tests("Several", "Context", leave_no_context_current, {"cuda+cpu"}) &&
    add_device_tests("Several", "Choices", choose_freely, {"cuda+cpu"}) &&
    add_device_tests("SmallMemory", "Pieces", run_in_little_memory, with_own_memory);

TEST(SeveralDevices, Names) {
  for (const char* name : {"all", "cuda+cpu", "cuda:0+cuda:1+cpu:avx2"})
    EXPECT_TRUE(Device::is_name(name)) << name;
  for (const char* name : {"cpu+", "+cpu", "cpu+ref", "auto+cpu", "all+cpu", "cpu + cpu"})
    EXPECT_FALSE(Device::is_name(name)) << name;
  const Device pair = Device::open("cpu+cpu:portable", 3).without_vendor();
  ASSERT_EQ(pair.members().size(), 2);
  EXPECT_EQ(pair.members()[1].name(), "cpu:portable");
  EXPECT_FALSE(pair.members()[1].uses_vendor());
  EXPECT_EQ(Device::open("cpu").members().size(), 1);
}

}  // namespace
}  // namespace treadle::testing
