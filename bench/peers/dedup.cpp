// FastCDC as it is usually written, with the default sizes.
#include <algorithm>
#include <cstdint>

/// Writes where each chunk ends.
extern "C" void cut(std::uint32_t* ends, const std::uint8_t* bytes, std::int64_t count,
                    const std::uint64_t* gears) {
  for (std::int64_t start = 0; start < count;) {
    const std::int64_t last = std::min(start + 65536, count);
    std::int64_t at = std::min(start + 4096, last);
    std::uint64_t hash = 0;
    const auto finds = [&](std::int64_t end, std::uint64_t mask) {
      for (; at < end; ++at) {
        hash = (hash << 1) + gears[bytes[at]];
        if ((hash & mask) == 0) return true;
      }
      return false;
    };
    if (!finds(std::min(start + 16384, last), 0xD90F03530000)) finds(last, 0xD90303530000);
    *ends++ = static_cast<std::uint32_t>(at);
    start = at;
  }
}
