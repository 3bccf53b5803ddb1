#include "runtime/cuda/channel.hpp"

#include <algorithm>
#include <cstring>

namespace treadle::runtime::cuda {
namespace {

/// The host copies one half of the pinned memory while the GPU copies the other.
class PinnedChannel : public Channel {
 public:
  explicit PinnedChannel(Object context) : context_(context) {
    const InContext gpu(context_);
    check(gpu->cuStreamCreate(&stream_, non_blocking), "open a stream");
    check(gpu->cuMemHostAlloc(&pinned_, 2 * half_bytes, 0), "pin memory");
  }

  void upload(DeviceMemory& memory, const void* host, std::size_t bytes) override {
    const InContext gpu(context_);
    for (std::size_t done = 0; done < bytes; done += half_bytes) {
      const std::size_t size = std::min(half_bytes, bytes - done);
      std::memcpy(half_for(done), static_cast<const char*>(host) + done, size);
      wait();
      check(gpu->cuMemcpyHtoDAsync_v2(memory.handle() + done, half_for(done), size, stream_),
            "copy to the device");
    }
    wait();
  }

  void download(DeviceMemory& memory, std::size_t first, void* host, std::size_t bytes) override {
    const InContext gpu(context_);
    const auto fetch = [&](std::size_t at) {
      if (at >= bytes) return;
      check(gpu->cuMemcpyDtoHAsync_v2(half_for(at), memory.handle() + first + at,
                                      std::min(half_bytes, bytes - at), stream_),
            "copy from the device");
    };
    fetch(0);
    for (std::size_t done = 0; done < bytes; done += half_bytes) {
      wait();
      fetch(done + half_bytes);
      std::memcpy(static_cast<char*>(host) + done, half_for(done),
                  std::min(half_bytes, bytes - done));
    }
  }

 private:
  static constexpr std::size_t half_bytes = std::size_t{1} << 20;

  char* half_for(std::size_t byte) const {
    return static_cast<char*>(pinned_) + byte % (2 * half_bytes);
  }
  void wait() const { check(driver().cuStreamSynchronize(stream_), "end a copy"); }

  Object context_;
  Object stream_ = nullptr;
  void* pinned_ = nullptr;
};

}  // namespace

std::unique_ptr<Channel> make_channel(Object context) {
  return std::make_unique<PinnedChannel>(context);
}

}  // namespace treadle::runtime::cuda
