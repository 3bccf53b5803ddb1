// The memory of a GroupDevice: its pool, and what still fits.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdlib>

#include "runtime/group_device.hpp"

namespace treadle::runtime {
namespace {

/// Every launch asks for room, so the driver is consulted only about more new memory than this.
constexpr std::size_t least_worth_a_query = std::size_t{16} << 20;

/// Sizes are rounded up by at most an eighth, so that a freed block fits other arrays.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 8, 256);
  return std::max((bytes + step - 1) / step * step, step);
}

}  // namespace

class GroupDevice::Memory : public DeviceMemory {
 public:
  Memory(std::shared_ptr<GroupDevice> device, Handle handle, std::size_t bytes)
      : handle_(handle),
        device_(std::move(device)),
        bytes_(bytes),
        host_(static_cast<char*>(device_->host_address(handle))) {
    device_->used_bytes_ += bytes_;
  }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  /// A kernel that still uses it is ahead of the next owner's in the queue.
  ~Memory() override {
    if (bytes_ == 0 && host_ != nullptr) device_->discard(handle_);
    if (bytes_ == 0) return;
    const std::scoped_lock lock(device_->pool_mutex_);
    device_->used_bytes_ -= bytes_;
    if (device_->pooled_bytes_ + bytes_ > device_->memory_bytes_ / 4) device_->empty_pool();
    device_->pool_.emplace(bytes_, handle_);
    device_->pooled_bytes_ += bytes_;
  }

  void upload(const void* host, std::size_t bytes) override {
    const bool moves = host != host_;
    observed(device_->observer, moves ? Activity::upload : Activity::wait, moves ? bytes : 0,
             [&] { device_->upload(handle_, host, bytes); });
  }
  void download(void* host, std::size_t first, std::size_t bytes) override {
    const bool moves = host_ == nullptr || host != host_ + first;
    observed(device_->observer, moves ? Activity::download : Activity::wait, moves ? bytes : 0,
             [&] { device_->download(handle_, first, host, bytes); });
  }
  void clear(std::size_t bytes) override {
    observed(device_->observer, Activity::fill, bytes, [&] { device_->clear(handle_, bytes); });
  }
  void copy_from(DeviceMemory& source, std::size_t bytes) override {
    observed(device_->observer, Activity::copy, bytes,
             [&] { device_->copy(handle_, source.handle(), bytes); });
  }

  Handle handle() const override { return handle_; }
  void* host_address() const override { return host_; }
  void wait() override {
    observed(device_->observer, Activity::wait, 0, [&] { device_->synchronise(); });
  }

 private:
  Handle handle_;
  std::shared_ptr<GroupDevice> device_;
  std::size_t bytes_;  ///< 0 if it is borrowed or wrapped
  char* host_;
};

std::unique_ptr<DeviceMemory> GroupDevice::borrowed(Handle memory) {
  return std::make_unique<Memory>(shared_from_this(), memory, 0);
}

std::unique_ptr<DeviceMemory> GroupDevice::share(void* host, std::size_t bytes) {
  const Handle handle = wrap(host, bytes);
  return handle == 0 ? nullptr : borrowed(handle);
}

void GroupDevice::set_memory(std::size_t bytes, std::size_t largest) {
  memory_bytes_ = bytes;
  largest_bytes_ = largest;
  const char* setting = std::getenv("TREADLE_DEVICE_MEMORY");
  if (setting == nullptr || *setting == 0) return;
  const std::string_view text = setting;
  std::uint32_t mebibytes = 0;
  if (std::from_chars(text.begin(), text.end(), mebibytes).ptr != text.end() || mebibytes == 0)
    throw Error(fmt::format("TREADLE_DEVICE_MEMORY is `{}`, and not a whole number of MiB", text));
  memory_bytes_ = std::min(bytes, std::size_t{mebibytes} << 20);
  is_capped_ = true;
}

bool GroupDevice::has_room(std::size_t bytes, std::size_t largest) const {
  // The margin is for the driver and for scratch memory.
  const auto fits_in = [&](std::size_t all) { return used_bytes_ + bytes <= all - all / 16; };
  if (largest > largest_bytes_ || !fits_in(memory_bytes_)) return false;
  if (bytes <= pooled_bytes_ + least_worth_a_query) return true;
  const std::optional<std::size_t> available = free_bytes();
  return !available || fits_in(used_bytes_ + pooled_bytes_ + *available);
}

void GroupDevice::empty_pool() {
  for (const auto& block : pool_) discard(block.second);
  pool_.clear();
  pooled_bytes_ = 0;
}

std::unique_ptr<DeviceMemory> GroupDevice::allocate(std::size_t bytes) {
  const std::scoped_lock lock(pool_mutex_);
  std::size_t size = size_class(bytes);
  if (auto block = pool_.extract(size)) {
    pooled_bytes_ -= size;
    return std::make_unique<Memory>(shared_from_this(), block.mapped(), size);
  }
  const auto take = [&] {
    return is_capped_ && used_bytes_ + pooled_bytes_ + size > memory_bytes_ ? 0 : reserve(size);
  };
  Handle handle = take();
  if (handle == 0) {
    empty_pool();
    size = std::max<std::size_t>(bytes, 1);
    handle = take();
  }
  if (handle == 0)
    throw OutOfDeviceMemory(
        fmt::format("out of memory on {}: cannot allocate {} bytes", name, bytes));
  return std::make_unique<Memory>(shared_from_this(), handle, size);
}

}  // namespace treadle::runtime
