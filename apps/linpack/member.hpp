// One device's part of the matrix, and the calls of linpack.tdl on it.
#pragma once

#include "harness/own_function.hpp"
#include "linpack/problem.hpp"

namespace treadle::linpack {

/// Its blocks lie side by side in slots, in the device's memory. Those that have been panels come
/// first, so that one product updates all the others.
class Member {
 public:
  explicit Member(Device device) : device_(std::move(device)) {}

  const Device& device() const { return device_; }
  /// Whether a vendor's library has made a product since `generate`.
  bool used_vendor() const { return used_vendor_; }

  /// Makes these blocks of a new system, with `spare` free slots.
  void generate(const Problem& problem, std::vector<std::int64_t> blocks, std::int64_t spare);
  /// Updates the block `step + 1` ahead of the others.
  Effort look_ahead(const Value& panel, std::int64_t step);
  /// Gives the panel of a block that is up to date.
  Value factor(std::int64_t block);
  /// Updates every column that is still to be factored.
  Effort update(const Value& panel, std::int64_t step);
  Value give(std::int64_t block);
  /// Takes blocks that others gave before they were updated in `step`, and updates them.
  Effort receive(const std::vector<std::pair<std::int64_t, Value>>& blocks, const Value& panel,
                 std::int64_t step);
  /// The last column, which must be here.
  Value right_side();
  /// Takes `x`, which is borrowed, one block nearer to the solution.
  void substitute(const Value& x, std::int64_t block);
  /// The result of `norms` in linpack.tdl.
  Value norms(const Value& x);
  /// Measures how fast a block comes to the host.
  double seconds_per_byte();

 private:
  std::int64_t slot_of(std::int64_t block) const;
  std::int64_t end_column() const;
  void bring_to_front(std::int64_t block);
  Effort update_columns(const Value& panel, std::int64_t step, std::int64_t left,
                        std::int64_t right);
  Value read_slot(std::int64_t slot);
  void copy(Value& target, std::int64_t to, const Value& source, std::int64_t from,
            std::int64_t width);
  /// Lends the matrix as the argument `a`, without a copy.
  Value call(const harness::OwnFunction& function, Arguments& arguments);

  Device device_;
  Problem problem_;
  Value matrix_;
  std::vector<std::int64_t> blocks_;  ///< by slot
  std::int64_t open_column_ = 0;      ///< the first that has not been in a panel
  bool used_vendor_ = false;
  harness::OwnFunction generate_{"linpack", "generate"};
  harness::OwnFunction factor_{"linpack", "factor_panel"};
  harness::OwnFunction update_{"linpack", "update"};
  harness::OwnFunction substitute_{"linpack", "substitute"};
  harness::OwnFunction copy_{"linpack", "copy_columns"};
  harness::OwnFunction norms_{"linpack", "norms"};
};

bool uses_host_memory(const Device& device);
/// Refuses a matrix that the system would grant, only to kill the process as it is filled.
void require_host_memory(std::int64_t rows, std::int64_t columns);

/// A copy that shares only the host's bytes, so that any thread may give it to any device.
Value lent(const Value& array);

}  // namespace treadle::linpack
