// The threads' own copies of an array that they accumulate.
#pragma once

#include "base/buffer.hpp"
#include "base/launch.hpp"

namespace treadle::runtime::cpu {

void fill_with_identity(const KernelArgument& argument, void* memory, std::size_t bytes);

class PrivateCopies {
 public:
  /// Thread 0 works in the array itself.
  PrivateCopies(const KernelArgument& argument, Buffer& array, int threads);

  /// Readies the copy of `thread`, which is the one to call it.
  void* start(int thread);
  /// Joins one of `threads` shares of every copy into the array, in the order of the threads.
  void merge(int thread, int threads);

 private:
  const KernelArgument& argument_;
  void* array_;
  std::size_t count_;
  std::vector<Buffer> copies_;
  std::vector<void*> memory_;
};

}  // namespace treadle::runtime::cpu
