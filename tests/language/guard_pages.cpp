// Puts an unreadable page behind each array of these tests, so that a packet which strays past the
// end is a crash. The linker sends the library's calls of posix_memalign and free here.
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <map>
#include <mutex>

#include "support/devices.hpp"
#include "treadle/value.hpp"

namespace {

struct Mappings {
  std::mutex mutex;
  std::map<void*, std::span<char>> by_array;
};

/// Never destroyed, because memory is freed until the very end of the process.
Mappings& mappings() {
  static auto* all = new Mappings;
  return *all;
}

std::size_t rounded_up(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit * unit;
}

}  // namespace

extern "C" {

int __real_posix_memalign(void** memory, std::size_t alignment, std::size_t bytes);
void __real_free(void* memory);

int __wrap_posix_memalign(void** memory, std::size_t alignment, std::size_t bytes) {
  const auto page = static_cast<std::size_t>(getpagesize());
  // Every scalar takes one aligned block, and there are too many to map.
  if (bytes <= alignment || alignment > page)
    return __real_posix_memalign(memory, alignment, bytes);
  const std::size_t usable = rounded_up(bytes, page);
  auto* start = static_cast<char*>(
      mmap(nullptr, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (start == MAP_FAILED || mprotect(start + usable, page, PROT_NONE) != 0) return ENOMEM;
  // Fresh pages are zeros, which would hide a missing fill.
  std::fill_n(start, usable, '\x5A');
  *memory = start + usable - rounded_up(bytes, alignment);
  const std::scoped_lock lock(mappings().mutex);
  mappings().by_array[*memory] = {start, usable + page};
  return 0;
}

void __wrap_free(void* memory) {
  const std::scoped_lock lock(mappings().mutex);
  const auto entry = mappings().by_array.extract(memory);
  if (entry) {
    munmap(entry.mapped().data(), entry.mapped().size());
  } else {
    __real_free(memory);
  }
}

}  // extern "C"

namespace treadle::testing {
namespace {

void expect_a_guard(const Device&) {
  const Value array = Value::zeros(Scalar::u8, {640});
  EXPECT_EQ((reinterpret_cast<std::uintptr_t>(array.bytes()) + 640) % getpagesize(), 0);
  const std::scoped_lock lock(mappings().mutex);
  EXPECT_TRUE(mappings().by_array.contains(const_cast<void*>(array.bytes())));
}

const bool is_added = add_device_tests("GuardPages", "FollowEachArray", expect_a_guard, {"ref"});

}  // namespace
}  // namespace treadle::testing
