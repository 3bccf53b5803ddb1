// Gives the work that a GPU reports, some time after it ran, to the region that issued it.
#pragma once

#include <cupti_activity.h>

#include <set>

#include "tracer/threads.hpp"

namespace treadle::tracer {

class Activities {
 public:
  /// `clock_offset` turns CUPTI's times into the journal's.
  Activities(Journal& journal, Time clock_offset) : journal_(journal), offset_(clock_offset) {}

  /// These two bracket a call that may give the GPU work. `id` is its correlation ID.
  void begin_call(std::uint32_t id, const Thread& thread, Time begin);
  void end_call(std::uint32_t id, Time end);

  void record(const CUpti_Activity& activity);
  /// Whether a kernel has run, and yet no device was described.
  bool lacks_devices();

 private:
  struct Call {
    std::uint32_t id = 0;
    std::uint32_t region = 0;
    std::uint32_t track = 0;
    bool is_charged = false;  ///< to a site; the launch of a graph goes to the first of its nodes
    Time begin = 0;
    Time end = 0;
  };

  /// Null if the record has no times.
  template <class Record>
  Tally* add(const Record& record, profile::Kind kind, const char* name,
             std::uint32_t other_id = 0);
  Call take_call(std::uint32_t id, std::uint32_t other_id);
  void add_kernel(const CUpti_ActivityKernel9& kernel);
  void add_copy(const CUpti_ActivityMemcpy5& copy);

  Journal& journal_;
  const Time offset_;
  std::mutex calls_mutex_;
  std::vector<Call> calls_ =
      std::vector<Call>(1 << 18);  ///< the latest ones, by the low bits of their IDs
  std::mutex records_mutex_;
  Tallies tallies_;
  std::set<std::string, std::less<>> kernel_names_;
  std::set<std::string> copy_names_;
  bool knows_a_device_ = false;
};

}  // namespace treadle::tracer
