#include "runtime/cuda/driver.hpp"

#include <fmt/core.h>

#include "treadle/error.hpp"

namespace treadle::runtime::cuda {

const Driver& driver() {
  static const Driver& loaded = *new Driver;  // never closed, as values may outlive `main`
  return loaded;
}

void check(int result, std::string_view action) {
  if (result == 0) return;
  const char* reason = "an unknown fault";
  driver().cuGetErrorString(result, &reason);
  throw Error(
      fmt::format("CUDA cannot {}: {}", action, reason != nullptr ? reason : "an unknown fault"));
}

}  // namespace treadle::runtime::cuda
