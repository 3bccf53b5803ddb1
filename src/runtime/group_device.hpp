// What CUDA and OpenCL devices share: pooled memory, the size of a grid, the split of on-chip
// memory among tallies, scratch memory and reports. A driver supplies the verbs below, all in order
// on one queue.
#pragma once

#include <atomic>
#include <map>

#include "runtime/device.hpp"

namespace treadle::runtime {

class GroupDevice : public Device,
                    public DeviceAllocator,
                    public std::enable_shared_from_this<GroupDevice> {
 public:
  DeviceAllocator* allocator() override { return this; }
  std::unique_ptr<DeviceMemory> allocate(std::size_t bytes) override;
  std::unique_ptr<DeviceMemory> share(void* host, std::size_t bytes) override;
  bool has_room(std::size_t bytes, std::size_t largest) const override;
  Channel* channel(std::size_t number) override;
  void launch(const Launch& launch) override;
  Reports finish() override;

 protected:
  /// An address, or a driver's object.
  using Handle = std::uint64_t;

  struct Occupancy {
    std::int64_t groups;         ///< how many of a kernel's fill the device
    std::int64_t on_chip_bytes;  ///< that each may have without there being fewer
  };

  /// An argument's value is its first `bytes` bytes.
  struct Word {
    Bits bits;
    std::size_t bytes;
  };

  /// 0 if the device is out of memory.
  virtual Handle reserve(std::size_t bytes) = 0;
  /// What no process or library holds, if the driver can tell.
  virtual std::optional<std::size_t> free_bytes() const { return std::nullopt; }
  /// 0 unless kernels can work in that memory of the host.
  virtual Handle wrap(void*, std::size_t) { return 0; }
  /// Where the host has the bytes of what was reserved or wrapped, or null.
  virtual void* host_address(Handle) { return nullptr; }
  virtual void discard(Handle memory) noexcept = 0;
  /// The host's memory may be changed as soon as these two return.
  virtual void upload(Handle memory, const void* host, std::size_t bytes) = 0;
  virtual void download(Handle memory, std::size_t first, void* host, std::size_t bytes) = 0;
  virtual void clear(Handle memory, std::size_t bytes) = 0;
  virtual void copy(Handle target, Handle source, std::size_t bytes) = 0;
  virtual std::unique_ptr<Channel> open_channel() = 0;
  virtual Occupancy occupancy(const Launch& launch) = 0;
  virtual void start(const Launch& launch, std::int64_t groups, std::size_t on_chip_bytes,
                     std::span<Word> words) = 0;

  std::unique_ptr<DeviceMemory> borrowed(Handle memory);
  /// `largest` is for one array. `TREADLE_DEVICE_MEMORY` may lower both.
  void set_memory(std::size_t bytes, std::size_t largest);
  /// Of the kernels' Status. The first use makes it.
  Handle status();

  std::size_t launched_on_chip_bytes = 0;  ///< of the last launch, beside its kernel's own

 private:
  class Memory;

  void reset_status();
  void empty_pool();

  std::size_t memory_bytes_ = 0;
  std::size_t largest_bytes_ = 0;
  bool is_capped_ = false;
  std::atomic<std::size_t> used_bytes_ = 0;
  std::vector<std::unique_ptr<Channel>> channels_;
  std::mutex pool_mutex_;
  std::multimap<std::size_t, Handle> pool_;
  std::atomic<std::size_t> pooled_bytes_ = 0;
  Handle status_ = 0;
  std::vector<Word> words_;
};

}  // namespace treadle::runtime
