// A launch is data: all that the runtime knows about a kernel, and all that it needs to choose a
// variant, size a grid, or split the work among threads, slices of time or devices.
//
// A kernel runs the iterations [begin, end) of its loop, numbered row-major over the loop's ranges.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/bits.hpp"
#include "base/slices.hpp"

namespace treadle {

/// The narrow variant of a kernel indexes in 32 bits. It needs the iteration count and each small
/// argument to be under `small_limit` in magnitude, and each array to be under twice that.
enum class Variant { narrow, wide };
inline constexpr std::int64_t small_limit = std::int64_t{1} << 30;

enum class Combine { add, multiply, min, max, bit_and, bit_or, bit_xor };

struct KernelArgument {
  enum class Role {
    scalar,
    read,
    modify,
    accumulate,
    /// Follows each accumulated array, and is set by the device. On a CPU: whether other threads
    /// are updating the same copy. With groups: how many of its first elements are kept on chip.
    sharing,
    /// Memory for an array that is declared in the loop. The host gives its length.
    scratch,
  };

  Role role = Role::scalar;
  Scalar type = Scalar::i64;
  std::string name;
  bool is_small = false;
  bool is_per_team = false;  ///< scratch memory of which a team, not a lane, has its own
  Slice slice;
  bool stays = false;  ///< whether a later kernel uses the array, or this one again

  // Of an accumulated array:
  Combine combine = Combine::add;
  Bits identity = 0;
  int loop_depth = 0;     ///< of its innermost update; 0 if it takes one total from each thread
  int on_chip_bytes = 0;  ///< for each element; 0 if it cannot be kept there
  bool is_all_on_chip = false;  ///< in room of the kernel's own, so `on_chip_bytes` is 0

  bool is_array() const {
    return role == Role::read || role == Role::modify || role == Role::accumulate;
  }
};

struct KernelDescriptor {
  std::string name;
  std::string place;  ///< of its loop, as `file:line:column`
  std::vector<KernelArgument> arguments;
  double cost = 1;         ///< of one iteration, in simple operations
  bool is_uneven = false;  ///< whether that cost is only a guess, and may differ among iterations
  bool has_teams = false;  ///< whether an iteration has a whole group, or all the lanes
  bool prints = false;
  bool reports_progress = false;
  Cuts cuts;
  std::string reason_not_to_share;  ///< with other devices, though it could be cut
  int first_word = 0;  ///< of its arguments, among those that the host passes for the loop

  // With groups:
  int group_size = 1;
  int work_per_thread = 1;
  /// Whether no group goes on to a second iteration, for which it would hold many registers.
  bool has_group_an_iteration = false;
  bool is_persistent = false;  ///< whether starting or ending a group costs enough to want few
  bool takes_tickets = false;  ///< whether the groups share any range evenly, however short
};

/// The start of the memory in which kernels report. Each record is a message's number and its
/// values, a word each. The preludes declare the same layout.
struct Status {
  std::uint32_t has_failed = 0;
  std::uint32_t log_capacity = 0;  ///< in words
  std::uint32_t log_used = 0;      ///< may pass the capacity
  std::uint32_t lines_dropped = 0;
  Bits failure[32] = {};
  // The log of printed records follows.
};

}  // namespace treadle
