#include "base/buffer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "treadle/error.hpp"

namespace treadle {

std::size_t element_count(const Shape& shape) {
  std::int64_t count = std::count(shape.begin(), shape.end(), 0) > 0 ? 0 : 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0) throw Error(fmt::format("an array cannot have the size {}", extent));
    if (extent > max_elements || __builtin_mul_overflow(count, extent, &count) ||
        count > max_elements) {
      throw Error("an array cannot have more than 2^48 elements");
    }
  }
  return static_cast<std::size_t>(count);
}

Buffer::Buffer(std::size_t bytes, void* host, std::shared_ptr<void> lender)
    : home_(Home::host),
      lender_(std::move(lender)),
      bytes_(bytes),
      zeros_(false),
      host_valid_(true),
      host_(host, {.is_borrowed = true}) {}

Buffer::Buffer(std::size_t bytes, DeviceAllocator& device, std::unique_ptr<DeviceMemory> memory,
               std::shared_ptr<void> lender)
    : home_(Home::device),
      lender_(std::move(lender)),
      bytes_(bytes),
      zeros_(false),
      device_valid_(true),
      owner_(&device),
      device_(std::move(memory)) {}

bool Buffer::overlaps(const Buffer& other) const {
  const auto start = [](const Buffer& buffer) {
    return buffer.home_ == Home::host ? reinterpret_cast<std::uintptr_t>(buffer.host_.get())
                                      : buffer.device_->handle();
  };
  return home_ == other.home_ && std::max(start(*this), start(other)) <
                                     std::min(start(*this) + bytes_, start(other) + other.bytes_);
}

void Buffer::bring_home() {
  if (home_ == Home::host) on_host(Use::read);
  // The call may have run on another device, and then waits only for that.
  if (home_ == Home::device && !device_valid_) on_device(*owner_, Use::read).wait();
}

void Buffer::drop_copies() {
  host_valid_ = home_ == Home::host;
  device_valid_ = home_ == Home::device;
}

void Buffer::take_host_memory() {
  if (host_) return;
  void* const shared = device_ ? device_->host_address() : nullptr;
  host_ = shared != nullptr ? HostMemory(shared, {.is_borrowed = true}) : allocate_host(bytes_);
}

void* Buffer::on_host(Use use) {
  take_host_memory();
  if (use != Use::read && device_valid_ && is_shared()) device_->wait();
  if (!host_valid_ && use != Use::overwrite && bytes_ > 0) {
    if (device_valid_) {
      device_->download(host_.get(), 0, bytes_);
    } else if (zeros_) {
      std::memset(host_.get(), 0, bytes_);
    }
  }
  host_valid_ = true;
  if (use != Use::read) device_valid_ = was_streamed = false;
  return host_.get();
}

void* Buffer::element_on_host(std::size_t byte) {
  // A transfer takes about as long to start as to move this much.
  constexpr std::size_t bytes_per_start = 64 << 10;
  if (!is_only_on_device() || ++elements_fetched_ * bytes_per_start > bytes_)
    return on_host(Use::read);
  take_host_memory();
  device_->download(static_cast<char*>(host_.get()) + byte, byte,
                    std::min<std::size_t>(8, bytes_ - byte));
  return host_.get();
}

void Buffer::leave_device() {
  if (!device_ || home_ == Home::device) return;
  if (device_valid_) on_host(Use::modify);
  if (is_shared() && home_ != Home::host && host_.get_deleter().is_borrowed) {
    // The host's bytes would go with the device's memory.
    HostMemory own = allocate_host(bytes_);
    std::memcpy(own.get(), host_.get(), bytes_);
    host_ = std::move(own);
  }
  device_.reset();
  owner_ = nullptr;
}

DeviceMemory& Buffer::on_device(DeviceAllocator& device, Use use) {
  if (owner_ != &device) {
    if (home_ == Home::device)
      throw Error("an argument is in the memory of another GPU, or of another driver");
    leave_device();
    std::unique_ptr<DeviceMemory> shared = host_ ? device.share(host_.get(), bytes_) : nullptr;
    device_valid_ = shared && host_valid_;
    device_ = shared ? std::move(shared) : device.allocate(bytes_);
    owner_ = &device;
  }
  if (!device_valid_ && use != Use::overwrite && bytes_ > 0) {
    if (host_valid_) {
      device_->upload(host_.get(), bytes_);
    } else if (zeros_) {
      device_->clear(bytes_);
    }
  }
  device_valid_ = true;
  if (use != Use::read) {
    host_valid_ = false;
    elements_fetched_ = 0;
  }
  return *device_;
}

void Buffer::copy_from(Buffer& source, DeviceAllocator* device) {
  if (&source == this || bytes_ == 0) return;
  const auto absent = [&](const Buffer& buffer) {
    return buffer.is_on(*device) ? 0 : buffer.bytes_;
  };
  if (device != nullptr && (absent(*this) + absent(source) == 0 ||
                            device->has_room(absent(*this) + absent(source), source.bytes_))) {
    on_device(*device, Use::overwrite).copy_from(source.on_device(*device, Use::read), bytes_);
  } else {
    std::memcpy(on_host(Use::overwrite), source.on_host(Use::read), bytes_);
  }
}

}  // namespace treadle
