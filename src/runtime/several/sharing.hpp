// Decides for each launch of a function whether it runs in pieces: on several devices because that
// is faster, or on one because its arrays do not fit.
#pragma once

#include <deque>

#include "runtime/executable.hpp"
#include "runtime/several/pieces.hpp"

namespace treadle::runtime {

/// A launch with what the host passed for it, and the verbs of its call.
struct Order {
  Executable& executable;
  const Launch& launch;
  const Bits* words;
  std::int64_t all_iterations;  ///< of the loop, of which the launch may be a part
  const std::vector<std::shared_ptr<Buffer>>& arrays;  ///< by handle
  const CallOptions& options;
  /// Runs some iterations on the first device, in the usual way.
  std::function<void(Rows)> run_alone;
  /// Waits for the first device.
  std::function<void()> finish;
  std::function<void(const Reports&)> take;
};

/// Whether an array is on the device, or had better be there whole.
bool belongs_on(Device& device, const KernelArgument& expected, const Buffer& array);

class Sharing {
 public:
  Sharing(Device& lead, Guests guests);

  const Members& guests() const { return guests_.devices; }
  const std::shared_ptr<Device>& whole_cpu() const { return guests_.whole_cpu; }
  /// Whether `run` may do anything but `run_alone`. It is quick.
  bool concerns(const Launch& launch) const;
  void run(const Order& order);

 private:
  /// Of one loop and one class of arguments. Rates are in iterations a second, and 0 if unknown.
  struct Record {
    std::string key;
    double alone = 0;
    double together = 0;
    double whole_cpu = 0;
    double tries = 0;
    double seconds_since_try = 0;
    std::vector<double> rates;
    double saved_at = 0;
    int saves = 0;
  };
  struct GuestKernel {
    KernelDescriptor descriptor;
    std::unique_ptr<Module> module;
  };

  bool make_room(const Order& order);
  Record& record_for(const Launch& launch, bool is_streamed);
  void save(Record& record);
  /// Gives the iterations that are left.
  Rows try_alone(const Order& order, const RowsOfLaunch& rows, Record& record);
  void time_alone(const Order& order, Rows iterations, Record& record);
  bool gains(const Launch& launch, Rows iterations, const Record& record) const;
  /// The member whose launch the whole CPU should run by itself, if any.
  std::optional<std::size_t> better_cpu(Rows iterations, const Record& record) const;
  const GuestKernel& guest_kernel(std::size_t guest, std::size_t number, Variant variant);
  /// One for each member. `arguments` keeps those of the guests.
  std::vector<Launch> launches_of(const Order& order, const Launch& part, const RowsOfLaunch& rows,
                                  std::deque<std::vector<Argument>>& arguments);
  std::deque<Station> stations_for(const std::vector<Launch>& launches, const RowsOfLaunch& rows,
                                   bool keeps_arrays) const;
  PiecesRun run_stations(const Order& order, const Launch& part, const RowsOfLaunch& rows,
                         std::deque<Station>& stations, const std::vector<double>& rates) const;
  void run_together(const Order& order, Rows iterations, Record& record, bool keeps_arrays);

  Device& lead_;
  Guests guests_;
  bool always_splits_;
  std::map<std::pair<std::size_t, std::string>, Record> records_;
  std::map<std::tuple<std::size_t, std::size_t, Variant>, GuestKernel> guest_kernels_;
};

}  // namespace treadle::runtime
