#include "runtime/cpu/copies.hpp"

#include <algorithm>

#include "base/combine.hpp"

namespace treadle::runtime::cpu {

void fill_with_identity(const KernelArgument& argument, void* memory, std::size_t bytes) {
  visit_scalar(argument.type, [&](auto zero) {
    using T = decltype(zero);
    std::fill_n(static_cast<T*>(memory), bytes / sizeof(T), from_bits<T>(argument.identity));
  });
}

PrivateCopies::PrivateCopies(const KernelArgument& argument, Buffer& array, int threads)
    : argument_(argument),
      array_(array.on_host(Use::modify)),
      count_(array.size() / size_of(argument.type)),
      memory_{array_} {
  for (int thread = 1; thread < threads; ++thread) {
    memory_.push_back(
        copies_.emplace_back(array.size(), Buffer::Contents::undefined).on_host(Use::overwrite));
  }
}

void* PrivateCopies::start(int thread) {
  if (thread == 0) return array_;
  fill_with_identity(argument_, memory_[thread], count_ * size_of(argument_.type));
  return memory_[thread];
}

void PrivateCopies::merge(int thread, int threads) {
  const std::size_t first = count_ * thread / threads;
  const std::size_t count = count_ * (thread + 1) / threads - first;
  const std::size_t size = size_of(argument_.type);
  for (int other = 1; other < threads; ++other) {
    join_elements(argument_.combine, argument_.type, static_cast<char*>(array_) + first * size,
                  static_cast<const char*>(memory_[other]) + first * size, count);
  }
}

}  // namespace treadle::runtime::cpu
