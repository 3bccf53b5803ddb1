#include "runtime/group_device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdlib>

namespace treadle::runtime {
namespace {

using Role = KernelArgument::Role;

constexpr std::int64_t max_scratch_bytes = std::int64_t{1} << 30;
constexpr std::int64_t max_groups = std::int64_t{1} << 20;

/// Sizes are rounded up by at most an eighth, so that a freed block fits other arrays.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 8, 256);
  return std::max((bytes + step - 1) / step * step, step);
}

/// For each accumulated array, by slot: how many elements a group keeps on chip. Small arrays are
/// served first, and then those in the deepest loop. A group keeps no more than it may touch.
std::map<std::size_t, std::int64_t> share_on_chip(const Launch& launch, std::int64_t budget,
                                                  std::int64_t groups) {
  struct Claim {
    std::size_t slot;
    std::int64_t bytes;
    int rank;
  };
  std::vector<Claim> claims;
  for (std::size_t slot = 0; slot < launch.arguments.size(); ++slot) {
    const KernelArgument& array = launch.kernel.arguments[slot];
    if (array.on_chip_bytes == 0) continue;
    auto count =
        static_cast<std::int64_t>(launch.arguments[slot].array->size() / size_of(array.type));
    if (array.loop_depth == 1) count = std::min(count, (launch.end - launch.begin) / groups + 1);
    const std::int64_t bytes = (count * array.on_chip_bytes + 7) / 8 * 8;
    claims.push_back({slot, bytes, bytes <= budget / 16 ? INT32_MAX : array.loop_depth});
  }
  std::sort(claims.begin(), claims.end(), [](const Claim& a, const Claim& b) {
    return a.rank != b.rank ? a.rank > b.rank : a.bytes < b.bytes;
  });
  std::map<std::size_t, std::int64_t> counts;
  for (auto claim = claims.begin(); claim != claims.end(); ++claim) {
    const KernelArgument& array = launch.kernel.arguments[claim->slot];
    const auto peers = std::count_if(claim, claims.end(),
                                     [&](const Claim& other) { return other.rank == claim->rank; });
    const std::int64_t bytes = std::min(claim->bytes, budget / peers / 8 * 8);
    budget -= bytes;
    counts[claim->slot] =
        std::min<std::int64_t>(bytes / array.on_chip_bytes,
                               launch.arguments[claim->slot].array->size() / size_of(array.type));
  }
  return counts;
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
  return used_bytes_ + bytes <= memory_bytes_ - memory_bytes_ / 16 && largest <= largest_bytes_;
}

Channel* GroupDevice::channel(std::size_t number) {
  while (channels_.size() <= number) channels_.push_back(open_channel());
  return channels_[number].get();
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

GroupDevice::Handle GroupDevice::status() {
  if (status_ != 0) return status_;
  status_ = reserve(sizeof(Status) + log_capacity * sizeof(Bits));
  if (status_ == 0) throw Error(fmt::format("out of memory on {}", name));
  reset_status();
  return status_;
}

void GroupDevice::reset_status() {
  const Status fresh{.log_capacity = log_capacity};
  upload(status_, &fresh, sizeof fresh);
}

void GroupDevice::launch(const Launch& launch) {
  const KernelDescriptor& kernel = launch.kernel;
  const Occupancy full = occupancy(launch);
  const std::int64_t tile =
      kernel.has_teams ? 1 : std::int64_t{kernel.group_size} * kernel.work_per_thread;
  std::int64_t groups = std::min((launch.end - launch.begin + tile - 1) / tile,
                                 kernel.is_persistent ? full.groups : max_groups);
  if (kernel.has_group_an_iteration) groups = launch.end - launch.begin;
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    if (kernel.arguments[i].role != Role::scratch) continue;
    const std::int64_t bytes = scratch_bytes(launch, i, kernel.group_size);
    groups =
        std::min({groups, full.groups, std::max<std::int64_t>(max_scratch_bytes / (bytes + 1), 1)});
  }
  std::map<std::size_t, std::int64_t> on_chip = share_on_chip(launch, full.on_chip_bytes, groups);
  std::size_t on_chip_bytes = 0;
  std::vector<std::unique_ptr<DeviceMemory>> scratch;
  words_ = {{status(), sizeof(Handle)}, {to_bits(launch.begin), 8}, {to_bits(launch.end), 8}};
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const KernelArgument& expected = kernel.arguments[i];
    const Argument& argument = launch.arguments[i];
    if (expected.is_array()) {
      const Use use = expected.role == Role::read ? Use::read : Use::modify;
      const Handle memory =
          (argument.window != nullptr ? *argument.window : argument.array->on_device(*this, use))
              .handle();
      words_.push_back(
          {memory - (target.has_addresses() ? argument.first_byte : 0), sizeof(Handle)});
      if (launch.takes_windows) words_.push_back({argument.first_byte / size_of(expected.type), 8});
    } else if (expected.role == Role::scratch) {
      scratch.push_back(allocate(scratch_bytes(launch, i, kernel.group_size) * groups));
      words_.push_back({scratch.back()->handle(), sizeof(Handle)});
    } else if (expected.role == Role::sharing) {
      words_.push_back({to_bits(on_chip[i - 1]), 4});
      on_chip_bytes += (on_chip[i - 1] * kernel.arguments[i - 1].on_chip_bytes + 7) / 8 * 8;
    } else {
      words_.push_back({argument.bits, std::max<std::size_t>(size_of(expected.type), 4)});
    }
  }
  launched_on_chip_bytes = on_chip_bytes;
  start(launch, groups, on_chip_bytes, words_);
}

Reports GroupDevice::finish() {
  Reports reports;
  download(status(), 0, &reports.status, sizeof(Status));
  reports.log.resize(std::min(reports.status.log_used, log_capacity));
  if (!reports.log.empty())
    download(status_, sizeof(Status), reports.log.data(), reports.log.size() * sizeof(Bits));
  if (reports.status.has_failed != 0 || !reports.log.empty()) reset_status();
  return reports;
}

}  // namespace treadle::runtime
