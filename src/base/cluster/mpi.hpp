// The few functions of Open MPI that are used, which are found at run time. Its handles are the
// addresses of objects in the library. MPI itself ends the job if a call fails.
#pragma once

#include <cstddef>
#include <span>

namespace treadle::cluster {

struct Mpi {
  using Handle = void*;
  using Join = void(void* source, void* target, int* count, Handle* type);
  static constexpr int any_source = -1;
  /// A count is an `int`, so more than this goes in pieces.
  static constexpr std::size_t most_bytes = std::size_t{1} << 30;

  /// Starts MPI unless the program has, which every rank must do. Throws if it cannot be loaded.
  Mpi();

  /// Leaves the core free if the wait is long, where MPI's own would spin.
  void wait(std::span<Handle> requests) const;
  /// For messages that are on their way, which move only while MPI is being called.
  void finish(std::span<Handle> requests) const;
  /// The unsigned integer of this size.
  Handle word(std::size_t bytes) const;
  bool has_ended() const;

  int (*finalized)(int* flag);
  int (*finalize)();
  int (*op_create)(Join*, int commutes, Handle* op);
  int (*test_all)(int count, Handle* requests, int* flag, void* statuses);
  int (*wait_all)(int count, Handle* requests, void* statuses);
  int (*probe)(int source, int tag, Handle group, int* flag, void* status);
  int (*send)(const void*, int count, Handle type, int to, int tag, Handle group, Handle* request);
  int (*receive)(void*, int count, Handle type, int from, int tag, Handle group, Handle* request);
  int (*broadcast)(void*, int count, Handle type, int root, Handle group);
  int (*all_gather)(const void*, int, Handle type, void*, int, Handle, Handle group);
  int (*all_reduce)(const void*, void*, int count, Handle type, Handle op, Handle group);
  int (*start_all_reduce)(const void*, void*, int, Handle type, Handle op, Handle group, Handle*);

  Handle group = nullptr;  ///< all the ranks, apart from the program's own messages
  Handle in_place;
  Handle sum;
  Handle words[4];
  bool serves_any_thread = false;
  bool is_ours = false;  ///< whether it was started here, and so must be ended here
};

}  // namespace treadle::cluster
