// One device's part in a launch that runs in pieces. The arrays are on the host meanwhile.
#pragma once

#include <atomic>

#include "runtime/several/rows.hpp"

namespace treadle::runtime {

/// What an array held before the launch.
enum class Start { contents, zeros, undefined };

class Station {
 public:
  /// `track` names it on a timeline, and `launch` is the device's own. An array that `keeps` allows
  /// is used where it is, on the device.
  Station(Device& device, std::string track, const Launch& launch, const RowsOfLaunch& rows,
          const std::function<Start(const Buffer*)>& start_of,
          const std::function<bool(std::size_t slot)>& keeps);

  /// Whether `launch` would have windows of an array, and so may need a module that takes them.
  static bool has_windows(const Device& device, const Launch& launch, const RowsOfLaunch& rows);

  Device& device() const { return device_; }
  /// Several threads can then each copy while another's kernel runs.
  std::size_t stream_count() const { return streams_.size(); }
  /// That the device has room for.
  std::int64_t most_rows() const { return most_rows_; }
  /// Up to which a piece's copies are mostly halo.
  std::int64_t halo_rows() const { return halo_rows_; }
  /// Any thread may run one stream. What it did is added to `pieces`. No kernel starts once
  /// `is_over`.
  Reports run(std::size_t stream, Rows rows, std::vector<Piece>& pieces,
              const std::atomic<bool>& is_over);
  /// Joins its accumulations into the arrays.
  void merge();

 private:
  struct Windowed {
    std::size_t slot;
    char* host;
    std::size_t bytes;
    Start start;
  };
  struct Room {
    std::unique_ptr<DeviceMemory> memory;
    std::size_t bytes = 0;  ///< 0 if it lies over the host's
  };
  struct Stream {
    Channel* channel;
    std::vector<Room> rooms;  ///< for each windowed array
  };

  Buffer* own_total(const KernelArgument& expected, Buffer& array);
  Window window_of(const Windowed& array, const Reach& reach, bool written) const;
  void fit_pieces(std::size_t whole_bytes);
  /// Gives whether it must then be filled.
  bool make_room(Room& room, const Windowed& array, Window window);

  Device& device_;
  std::string track_;
  const RowsOfLaunch& rows_;
  std::vector<Argument> arguments_;
  Launch launch_;
  std::vector<std::unique_ptr<Buffer>> own_;
  std::vector<std::pair<std::size_t, Buffer*>> totals_;  ///< slots, and the arrays they stand for
  std::vector<Windowed> windowed_;
  std::vector<Stream> streams_;
  std::int64_t most_rows_ = INT64_MAX;
  std::int64_t halo_rows_ = 0;
  std::mutex queue_;  ///< held from a launch to its end, and to take memory that none is using
};

}  // namespace treadle::runtime
