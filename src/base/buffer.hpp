// The bytes of one array, and which memory holds their current value.
#pragma once

#include <cstddef>
#include <memory>

#include "base/host_memory.hpp"
#include "treadle/type.hpp"

namespace treadle {

/// No array has more elements, nor a longer axis, so index arithmetic has room in 64 bits.
inline constexpr std::int64_t max_elements = std::int64_t{1} << 48;

/// The product of the extents. Throws if one is negative or it exceeds `max_elements`.
std::size_t element_count(const Shape& shape);

/// An allocation on a device that has its own memory. Transfers are ordered with its kernels.
class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;
  virtual void upload(const void* host, std::size_t bytes) = 0;
  virtual void download(void* host, std::size_t first, std::size_t bytes) = 0;
  virtual void clear(std::size_t bytes) = 0;
  virtual void copy_from(DeviceMemory& source, std::size_t bytes) = 0;
  /// For CUDA, its address.
  virtual std::uint64_t handle() const = 0;
  /// Where the host has the same bytes, or null. A transfer to or from there moves nothing.
  virtual void* host_address() const = 0;
  /// Until no kernel is using it.
  virtual void wait() = 0;
};

class DeviceAllocator {
 public:
  virtual ~DeviceAllocator() = default;
  /// The memory keeps its allocator alive.
  virtual std::unique_ptr<DeviceMemory> allocate(std::size_t bytes) = 0;
  /// The host's own memory, which must outlive the result. Null if the device needs a copy.
  virtual std::unique_ptr<DeviceMemory> share(void* host, std::size_t bytes) = 0;
  /// Whether arrays of this many bytes in all, none of them over `largest`, can be there at once.
  virtual bool has_room(std::size_t bytes, std::size_t largest) const = 0;
};

enum class Use { read, modify, overwrite };

/// Memory is taken, filled and transferred only where and when the contents are used.
class Buffer {
 public:
  enum class Contents { zeros, undefined };

  Buffer(std::size_t bytes, Contents contents)
      : bytes_(bytes), zeros_(contents == Contents::zeros) {}

  /// In memory that `lender` keeps alive, on the host or on `device`.
  Buffer(std::size_t bytes, void* host, std::shared_ptr<void> lender);
  Buffer(std::size_t bytes, DeviceAllocator& device, std::unique_ptr<DeviceMemory> memory,
         std::shared_ptr<void> lender);

  bool is_borrowed() const { return home_ != Home::none; }
  /// These three are for borrowed memory.
  bool overlaps(const Buffer& other) const;
  void bring_home();
  void drop_copies();

  std::size_t size() const { return bytes_; }
  void* on_host(Use use);
  /// The host's memory, to read the element that starts at `byte` and no other.
  void* element_on_host(std::size_t byte);
  bool has_contents() const { return host_valid_ || device_valid_; }
  /// Whether its first use will fill it.
  bool awaits_zeros() const { return zeros_ && !has_contents(); }
  bool is_only_on_device() const { return device_valid_ && !host_valid_; }
  bool is_on(const DeviceAllocator& device) const { return device_valid_ && owner_ == &device; }
  DeviceMemory& on_device(DeviceAllocator& device, Use use);
  /// Keeps the contents on the host alone, unless they are borrowed on a device.
  void leave_device();
  /// Whether parts of it have gone to a device, and not been kept, since it was last written.
  bool was_streamed = false;
  /// Drops all but the first `bytes`.
  void shorten(std::size_t bytes) { bytes_ = bytes; }
  /// Takes the first bytes of a buffer that is no shorter, on `device` if that is not null.
  void copy_from(Buffer& source, DeviceAllocator* device);

 private:
  enum class Home { none, host, device };

  void take_host_memory();
  bool is_shared() const { return device_ && host_ && device_->host_address() == host_.get(); }

  Home home_ = Home::none;  ///< where the memory is borrowed
  std::shared_ptr<void> lender_;
  std::size_t bytes_;
  bool zeros_;  ///< the contents while neither copy is valid
  bool host_valid_ = false;
  bool device_valid_ = false;
  int elements_fetched_ = 0;  ///< since the device last wrote
  HostMemory host_;
  DeviceAllocator* owner_ = nullptr;
  std::unique_ptr<DeviceMemory> device_;
};

}  // namespace treadle
