#include "tracing/kernels.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <memory>

namespace treadle::tracing {
namespace {

std::uint32_t round_up(std::uint32_t value, std::uint32_t unit) {
  return (value + unit - 1) / unit * unit;
}

}  // namespace

std::string demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;  // Else a kernel `f` would be the type `float`.
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

std::string without_signature(std::string_view function) {
  if (function.starts_with("void ")) function.remove_prefix(5);
  for (int depth = 0; function.ends_with(')') || (depth > 0 && !function.empty());) {
    depth += static_cast<int>(function.back() == ')') - static_cast<int>(function.back() == '(');
    function.remove_suffix(1);
    if (depth == 0) break;
  }
  return std::string(function);
}

double occupancy(const tracer::Launch& launch, const tracer::Device& device) {
  constexpr std::uint32_t warp_size = 32;
  if (launch.block_size == 0 || device.warps == 0) return 0;
  const std::uint32_t warps = round_up(launch.block_size, warp_size) / warp_size;
  std::uint32_t blocks = std::min(device.blocks, device.warps / warps);
  if (launch.registers > 0) {
    // A warp's registers lie in one of the multiprocessor's partitions.
    const std::uint32_t partitions = device.major == 6 && device.minor == 0 ? 2 : 4;
    const std::uint32_t of_warp = round_up(launch.registers * warp_size, 256);
    blocks = std::min(blocks, device.registers / partitions / of_warp * partitions / warps);
  }
  // Since Ampere, the driver takes 1 KiB of each block's shared memory.
  const std::uint32_t shared = device.major >= 8 ? round_up(launch.shared_bytes + 1024, 128)
                                                 : round_up(launch.shared_bytes, 256);
  if (shared > 0) blocks = std::min(blocks, device.shared_bytes / shared);
  return static_cast<double>(blocks * warps) / device.warps;
}

}  // namespace treadle::tracing
