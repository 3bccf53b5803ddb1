#include "runtime/device.hpp"

namespace treadle::runtime {

void gather_arguments(const KernelDescriptor& kernel, const Bits* words,
                      const std::vector<std::shared_ptr<Buffer>>& arrays,
                      std::vector<Argument>& arguments) {
  arguments.clear();
  for (const KernelArgument& expected : kernel.arguments) {
    const Bits word = words[kernel.first_word + arguments.size()];
    arguments.push_back({word, expected.is_array() ? arrays[word].get() : nullptr});
  }
}

Variant variant_for(const KernelDescriptor& kernel, std::span<const Argument> arguments,
                    std::int64_t iterations) {
  bool fits = iterations < small_limit;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const KernelArgument& expected = kernel.arguments[i];
    const auto value = from_bits<std::int64_t>(arguments[i].bits);
    if (expected.is_array()) {
      fits = fits && arguments[i].array->size() < 2 * small_limit * size_of(expected.type);
    } else if (expected.role == KernelArgument::Role::scratch) {
      fits = fits && value < small_limit / (expected.is_per_team ? 1 : Target().max_group_size);
    } else if (expected.is_small) {
      fits = fits && value < small_limit && value > -small_limit;
    }
  }
  return fits ? Variant::narrow : Variant::wide;
}

}  // namespace treadle::runtime
