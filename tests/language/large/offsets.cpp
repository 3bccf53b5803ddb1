// An array of more than 2^31 elements.
#include <unistd.h>

#include "support/devices.hpp"
#include "support/expectations.hpp"

namespace treadle::testing {
namespace {

const std::string source = R"(
test "offsets past 2^31, from indices that each fit in 32 bits" {
    var width = 65536;
    var image: [32769, width]u8;
    image[32768, 7] = 100;
    parallel y in 32767..32769, x in 0..100 {
        image[y, x] += u8(x + y % 2);
    }
    let bytes = 32769 * width;
    var total = 0;
    parallel i in 0..100 {
        total += reshape(image, bytes)[(1 << 31) + i * 7 % 100];
    }
    print("{} {} {} {}", image[32767, 99], image[32768, 7], image[0, 7], total);
    // prints: 100 107 0 5050
})";

TEST_ON_DEVICES(LargeArrays, OffsetsPastTwoToThe31) {
  // OpenCL need only allow a quarter of the memory in one buffer.
  constexpr std::int64_t least_memory = std::int64_t{12} << 30;
  if (sysconf(_SC_PHYS_PAGES) * getpagesize() < least_memory) GTEST_SKIP() << "needs 12 GiB";
  expect_tests_hold(Program::compile(source, "large.tdl"), source, device);
}

}  // namespace
}  // namespace treadle::testing
