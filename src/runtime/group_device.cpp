#include "runtime/group_device.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace treadle::runtime {
namespace {

using Role = KernelArgument::Role;

constexpr std::int64_t max_scratch_bytes = std::int64_t{1} << 30;
constexpr std::int64_t max_groups = std::int64_t{1} << 20;
/// Of a group. With one for each of its threads, a short range would leave multiprocessors idle.
constexpr int least_tickets = 32;

std::int64_t iterations_of_group(const KernelDescriptor& kernel) {
  if (kernel.has_teams) return 1;
  // Idle threads would take scratch memory too.
  const bool has_scratch =
      std::ranges::count(kernel.arguments, Role::scratch, &KernelArgument::role) > 0;
  if (kernel.takes_tickets && !has_scratch) return std::min(kernel.group_size, least_tickets);
  return std::int64_t{kernel.group_size} * kernel.work_per_thread;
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

Channel* GroupDevice::channel(std::size_t number) {
  while (channels_.size() <= number) channels_.push_back(open_channel());
  return channels_[number].get();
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
  const std::int64_t tile = iterations_of_group(kernel);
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
