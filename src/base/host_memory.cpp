#include "base/host_memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <mutex>

#include "treadle/error.hpp"

namespace treadle {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t page = 4096;
constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t least_pooled = std::size_t{256} << 10;
constexpr std::size_t max_pooled_blocks = 16;

void* reserve(std::size_t alignment, std::size_t bytes) {
  void* memory = nullptr;
  return posix_memalign(&memory, alignment, bytes) == 0 ? memory : nullptr;
}

class Pool {
 public:
  HostMemory take(std::size_t bytes) {
    const std::size_t size = (bytes + page - 1) / page * page + page;
    const std::scoped_lock lock(mutex_);
    // A load waits for any recent store to the same place in another page, so arrays start apart.
    const std::size_t offset = taken_++ * 23 * cache_line % page;
    const auto fit = std::find_if(blocks_.rbegin(), blocks_.rend(),
                                  [&](const Block& block) { return block.bytes == size; });
    void* start = nullptr;
    if (fit != blocks_.rend()) {
      start = fit->start;
      held_ -= size;
      blocks_.erase(std::next(fit).base());
    } else {
      // What is held makes way for what is new, so the pool never raises the peak.
      shrink_to(held_ - std::min(held_, size));
      start = fresh(size);
    }
    if (start == nullptr) return {nullptr, {}};
    return {static_cast<char*>(start) + offset, {size, offset}};
  }

  void give(void* start, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    blocks_.push_back({start, bytes});
    held_ += bytes;
    shrink_to(limit_);
  }

 private:
  struct Block {
    void* start;
    std::size_t bytes;
  };

  void* fresh(std::size_t size) {
    // Huge pages make the first touch of a large array several times cheaper.
    const std::size_t alignment = size >= 2 * huge_page ? huge_page : page;
    void* start = reserve(alignment, size);
    if (start != nullptr && alignment == huge_page) madvise(start, size, MADV_HUGEPAGE);
    return start;
  }

  void shrink_to(std::size_t bytes) {
    for (; held_ > bytes || blocks_.size() > max_pooled_blocks; blocks_.pop_front()) {
      std::free(blocks_.front().start);
      held_ -= blocks_.front().bytes;
    }
  }

  std::mutex mutex_;
  std::deque<Block> blocks_;  ///< the oldest first
  std::size_t held_ = 0;
  std::size_t taken_ = 0;
  const std::size_t limit_ = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 16;
};

/// Never destroyed, as values may outlive `main`.
Pool& pool() {
  static Pool& only = *new Pool;
  return only;
}

}  // namespace

void ReleaseHostMemory::operator()(void* memory) const {
  if (is_borrowed) return;
  if (block_bytes == 0) return std::free(memory);
  pool().give(static_cast<char*>(memory) - offset, block_bytes);
}

HostMemory allocate_host(std::size_t bytes) {
  HostMemory memory = bytes >= least_pooled
                          ? pool().take(bytes)
                          : HostMemory(reserve(cache_line, std::max(bytes, cache_line)), {});
  if (!memory) throw Error(fmt::format("out of host memory: cannot allocate {} bytes", bytes));
  return memory;
}

}  // namespace treadle
