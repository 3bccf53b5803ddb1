// Calls that succeed, fail or are stopped give back all that they take.
#include <malloc.h>

#include <filesystem>

#include "support/devices.hpp"
#include "support/files.hpp"
#include "treadle/program.hpp"

namespace treadle::testing {
namespace {

constexpr const char* gather = R"(
    pub fn gather(x: [n]i32, inout total: [1]i64) -> [n]i32 {
        var out: [n]i32;
        parallel i in 0..n {
            out[i] = x[x[i]];
            total[0] += 1;
        }
        return out;
    })";

struct Holdings {
  static std::int64_t entries(const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  }
  static std::int64_t heap_bytes() {
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
  }

  std::int64_t files = entries("/proc/self/fd");
  std::int64_t threads = entries("/proc/self/task");
  std::int64_t mappings = std::ssize(lines_of(text_of("/proc/self/maps")));
  std::int64_t heap = heap_bytes();
};

TEST_ON_DEVICES(Calls, LeakNothing) {
  const Program program = Program::compile(gather, "gather.tdl");
  std::stop_source running;
  std::stop_source stopped;
  stopped.request_stop();
  const auto call = [&](const Value& x, const std::stop_source& source) {
    Arguments arguments{{"x", x}, {"total", Value::zeros(Scalar::i64, {1})}};
    return program.call("gather", arguments, device, {.stop = source.get_token()});
  };
  const auto repeat = [&](int rounds) {
    for (int i = 0; i < rounds; ++i) {
      ASSERT_EQ(call(Value::array<std::int32_t>({1, 0}), running).elements<std::int32_t>()[1], 1);
      ASSERT_THROW(call(Value::array<std::int32_t>({1, 2}), running), Error);
      ASSERT_THROW(call(Value::array<float>({1, 0}), running), Error);
      ASSERT_THROW(call(Value::array<std::int32_t>({1, 0}), stopped), Stopped);
    }
  };
  repeat(50);
  const Holdings before;
  constexpr int rounds = 1000;
  repeat(rounds);
  const Holdings after;
  EXPECT_LE(after.files, before.files);
  EXPECT_LE(after.threads, before.threads);
  // A driver's thread may still make itself an arena.
  EXPECT_LT(after.mappings, before.mappings + 20);
  // The smallest block of `malloc` is twice this.
  EXPECT_LT(after.heap, before.heap + 16 * rounds);
}

}  // namespace
}  // namespace treadle::testing
