#include "runtime/several/station.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/combine.hpp"
#include "runtime/cpu/copies.hpp"

namespace treadle::runtime {
namespace {

using Usage = KernelArgument::Role;

/// One to copy in, one to compute, and one to copy out.
constexpr std::size_t overlapping_streams = 3;
/// Windows start at a multiple of this, so that the widest accesses stay aligned.
constexpr std::size_t window_alignment = 256;
/// Larger pieces would leave the device idle for long before the first has come.
constexpr std::size_t most_bytes_a_piece = std::size_t{64} << 20;
/// Smaller pieces would take long only to start. The margin of a device's memory has room for this.
constexpr std::size_t least_bytes_a_piece = std::size_t{64} << 10;
/// A piece may be this many times its least size, so that wide halos are a small part of it.
constexpr std::size_t piece_over_halo = 8;

/// Every piece that reads most of an array may as well have one copy of it all.
bool is_windowed(const Launch& launch, std::size_t slot, const RowsOfLaunch& rows) {
  const KernelArgument& expected = launch.kernel.arguments[slot];
  if (expected.role != Usage::read) return expected.role == Usage::modify;
  return rows.touched_bytes(launch, slot, 1) < (launch.arguments[slot].array->size() + 1) / 2;
}

}  // namespace

bool Station::has_windows(const Device& device, const Launch& launch, const RowsOfLaunch& rows) {
  for (std::size_t slot = 0; slot < launch.arguments.size(); ++slot) {
    if (device.target.has_groups() && is_windowed(launch, slot, rows)) return true;
  }
  return false;
}

Station::Station(Device& device, std::string track, const Launch& launch, const RowsOfLaunch& rows,
                 const std::function<Start(const Buffer*)>& start_of,
                 const std::function<bool(std::size_t slot)>& keeps)
    : device_(device),
      track_(std::move(track)),
      rows_(rows),
      arguments_(launch.arguments.begin(), launch.arguments.end()),
      launch_(launch) {
  std::size_t whole_bytes = 0;
  for (std::size_t slot = 0; slot < arguments_.size(); ++slot) {
    const KernelArgument& expected = launch.kernel.arguments[slot];
    Buffer*& array = arguments_[slot].array;
    if (array == nullptr) continue;
    if (expected.role == Usage::read && keeps(slot)) {
      array->on_device(*device.allocator(), Use::read);
      continue;
    }
    if (expected.role == Usage::accumulate) {
      totals_.emplace_back(slot, array);
      array = own_total(expected, *array);
      whole_bytes += array->size();
      continue;
    }
    const Start start = start_of(array);
    void* const host = array->on_host(expected.role == Usage::read ? Use::read : Use::modify);
    if (device.allocator() != nullptr && is_windowed(launch, slot, rows)) {
      windowed_.push_back({slot, static_cast<char*>(host), array->size(), start});
    } else {
      array = own_.emplace_back(std::make_unique<Buffer>(array->size(), host, nullptr)).get();
      whole_bytes += array->size();
    }
  }
  const bool copies = !windowed_.empty() && !device.works_in_host_memory();
  streams_.resize(copies ? overlapping_streams : 1);
  for (std::size_t number = 0; number < streams_.size(); ++number) {
    streams_[number].channel = windowed_.empty() ? nullptr : device.channel(number);
    streams_[number].rooms.resize(windowed_.size());
  }
  if (!windowed_.empty()) fit_pieces(whole_bytes);
}

Buffer* Station::own_total(const KernelArgument& expected, Buffer& array) {
  Buffer& total =
      *own_.emplace_back(std::make_unique<Buffer>(array.size(), Buffer::Contents::zeros));
  if (expected.identity != 0)
    cpu::fill_with_identity(expected, total.on_host(Use::overwrite), array.size());
  return &total;
}

Window Station::window_of(const Windowed& array, const Reach& reach, bool written) const {
  const KernelArgument& expected = launch_.kernel.arguments[array.slot];
  Window window = reach.window(written ? expected.slice.written : expected.slice.touched,
                               expected.slice, expected.type, array.bytes);
  if (!written) window.first -= window.first % window_alignment;
  return window;
}

void Station::fit_pieces(std::size_t whole_bytes) {
  std::size_t largest = 0;
  const auto bytes_for = [&](std::int64_t count) {
    std::size_t bytes = largest = 0;
    // Each room keeps the size of the widest window that it has held.
    for (const Windowed& array : windowed_) {
      const std::size_t size = rows_.widest(
          count, [&](const Reach& reach) { return window_of(array, reach, false).size(); });
      bytes += size;
      largest = std::max(largest, size);
    }
    return bytes;
  };
  // Twice, as a stream's room may grow while the pool still holds the old.
  const auto fits = [&](std::size_t bytes) {
    return device_.allocator()->has_room(whole_bytes + 2 * streams_.size() * bytes, largest);
  };
  const std::size_t least = bytes_for(1);
  if (!fits(std::max(2 * least, least_bytes_a_piece))) streams_.resize(1);
  const std::size_t most =
      streams_.size() == 1 ? SIZE_MAX : std::max(most_bytes_a_piece, piece_over_halo * least);
  // Smaller pieces would be nearly all halo, and take hardly less room.
  const std::size_t smallest = std::max(least + least / piece_over_halo, least_bytes_a_piece);
  for (most_rows_ = rows_.rows().count();; most_rows_ = (most_rows_ + 1) / 2) {
    const std::size_t bytes = bytes_for(most_rows_);
    if (bytes <= smallest || (bytes <= most && fits(bytes))) break;
  }
  if (device_.works_in_host_memory()) return;
  for (halo_rows_ = most_rows_; halo_rows_ > 1 && bytes_for(halo_rows_) > 2 * least;)
    halo_rows_ /= 2;
}

bool Station::make_room(Room& room, const Windowed& array, Window window) {
  if (room.memory && room.bytes >= window.size() && room.bytes > 0) return true;
  const std::scoped_lock lock(queue_);
  room = {};
  room.memory = device_.allocator()->share(array.host + window.first, window.size());
  if (room.memory) return false;
  room = {device_.allocator()->allocate(window.size()), window.size()};
  return true;
}

Reports Station::run(std::size_t number, Rows rows, std::vector<Piece>& pieces,
                     const std::atomic<bool>& is_over) {
  Stream& stream = streams_[number];
  const auto timed = [&](std::optional<Activity> activity, std::size_t bytes, const auto& work) {
    const double begin = host_clock();
    work();
    pieces.push_back({activity ? fmt::format("{} copies {}", track_, number + 1) : track_, activity,
                      begin, host_clock(), bytes});
  };
  const Reach reach = rows_.reach(rows);
  std::vector<Argument> arguments = arguments_;
  std::vector<std::pair<DeviceMemory*, std::size_t>> to_clear;
  for (std::size_t i = 0; i < windowed_.size(); ++i) {
    const Windowed& array = windowed_[i];
    const Window window = window_of(array, reach, false);
    const bool is_empty = make_room(stream.rooms[i], array, window) && window.size() > 0;
    DeviceMemory& memory = *stream.rooms[i].memory;
    arguments[array.slot] = {.window = &memory, .first_byte = window.first};
    if (is_empty && array.start == Start::zeros) to_clear.emplace_back(&memory, window.size());
    if (!is_empty || array.start != Start::contents) continue;
    timed(Activity::upload, window.size(),
          [&] { stream.channel->upload(memory, array.host + window.first, window.size()); });
  }
  const Rows iterations = rows_.iterations_of(rows);
  Reports reports;
  {
    const std::scoped_lock lock(queue_);
    // The stream before this one may have taken the interruption with its reports.
    if (is_over) return {};
    timed(std::nullopt, 0, [&] {
      for (const auto& [memory, bytes] : to_clear) memory->clear(bytes);
      device_.launch({launch_.module, launch_.number, launch_.kernel, arguments, iterations.begin,
                      iterations.end, launch_.variant, launch_.takes_windows});
      reports = device_.finish();
    });
  }
  for (const Windowed& array : windowed_) {
    if (launch_.kernel.arguments[array.slot].role != Usage::modify) continue;
    const Window window = window_of(array, reach, true);
    const Argument& held = arguments[array.slot];
    if (window.size() == 0) continue;
    timed(Activity::download, window.size(), [&] {
      stream.channel->download(*held.window, window.first - held.first_byte,
                               array.host + window.first, window.size());
    });
  }
  return reports;
}

void Station::merge() {
  for (const auto& [slot, array] : totals_) {
    Buffer& own = *arguments_[slot].array;
    if (!own.has_contents()) continue;
    const KernelArgument& argument = launch_.kernel.arguments[slot];
    join_elements(argument.combine, argument.type, array->on_host(Use::modify),
                  own.on_host(Use::read), array->size() / size_of(argument.type));
  }
}

}  // namespace treadle::runtime
