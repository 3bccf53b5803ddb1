// One device's part in a launch that runs in pieces. The arrays are on the host meanwhile.
#pragma once

#include <atomic>

#include "runtime/device.hpp"
#include "runtime/several/balancer.hpp"

namespace treadle::runtime {

/// A launch as runs of its first range.
class RowsOfLaunch {
 public:
  RowsOfLaunch(const Launch& launch, const Bits* words, std::int64_t all_iterations);

  /// Those that the launch has iterations in.
  Rows rows() const;
  std::int64_t iterations_a_row() const { return width_; }
  Rows iterations_of(Rows rows) const;
  Reach reach(Rows rows) const { return {launch_.kernel.cuts, words_, rows.begin, rows.end}; }
  /// Whether what is written before `row` lies apart from what is written from there on.
  bool may_cut(std::int64_t row) const;
  /// Whether one row needs much of a large array that is written, as in `x[i] -= x[0]`.
  bool would_resend_what_it_writes() const;

 private:
  const Launch& launch_;
  const Bits* words_;
  std::int64_t width_;
};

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
  std::mutex queue_;  ///< held from a launch to its end, and to take memory that none is using
};

}  // namespace treadle::runtime
