// The host's memory for arrays.
#pragma once

#include <cstddef>
#include <memory>

namespace treadle {

/// Gives a large block back to a pool, since fresh pages cost more to touch than a loop over them.
struct ReleaseHostMemory {
  std::size_t block_bytes = 0;  ///< 0 for a small allocation
  std::size_t offset = 0;
  bool is_borrowed = false;
  void operator()(void* memory) const;
};
using HostMemory = std::unique_ptr<void, ReleaseHostMemory>;

/// Aligned to a cache line. Throws an Error if there is not enough.
HostMemory allocate_host(std::size_t bytes);

}  // namespace treadle
