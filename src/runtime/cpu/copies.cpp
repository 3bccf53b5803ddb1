#include "runtime/cpu/copies.hpp"

#include <algorithm>
#include <functional>

namespace treadle::runtime::cpu {
namespace {

template <class T>
void join(Combine combine, T* target, const T* source, std::size_t count) {
  const auto with = [&](auto joined) {
    std::transform(target, target + count, source, target, joined);
  };
  if constexpr (std::is_floating_point_v<T>) {
    combine == Combine::add ? with(std::plus<T>()) : with(std::multiplies<T>());
  } else {
    switch (combine) {
      case Combine::add: return with(std::plus<Bits>());
      case Combine::multiply: return with(std::multiplies<Bits>());
      case Combine::min: return with([](T a, T b) { return std::min(a, b); });
      case Combine::max: return with([](T a, T b) { return std::max(a, b); });
      case Combine::bit_and: return with(std::bit_and<T>());
      case Combine::bit_or: return with(std::bit_or<T>());
      case Combine::bit_xor: return with(std::bit_xor<T>());
    }
  }
}

}  // namespace

void fill_with_identity(const KernelArgument& argument, void* memory, std::size_t bytes) {
  visit_scalar(argument.type, [&](auto zero) {
    using T = decltype(zero);
    std::fill_n(static_cast<T*>(memory), bytes / sizeof(T), from_bits<T>(argument.identity));
  });
}

void join_into(const KernelArgument& argument, void* target, const void* source,
               std::size_t bytes) {
  visit_scalar(argument.type, [&](auto zero) {
    using T = decltype(zero);
    if constexpr (sizeof(T) >= 4)
      join(argument.combine, static_cast<T*>(target), static_cast<const T*>(source),
           bytes / sizeof(T));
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
    join_into(argument_, static_cast<char*>(array_) + first * size,
              static_cast<const char*>(memory_[other]) + first * size, count * size);
  }
}

}  // namespace treadle::runtime::cpu
