#include "runtime/size_class.hpp"

#include <fmt/core.h>

#include <cmath>

#include "runtime/device.hpp"

namespace treadle::runtime {
namespace {

/// Past this a loop fills any device, and an array overflows any cache.
constexpr double largest_class = 24;

int class_of(double size) {
  return static_cast<int>(std::fmin(std::round(std::log2(std::fmax(size, 1))), largest_class));
}

void add_sizes(const std::string& name, const Type& type, const Value& value, Sizes& sizes) {
  if (value.is_record()) {
    for (std::size_t i = 0; i < type.fields.size(); ++i) {
      const std::string field = type.field_names.empty() ? std::to_string(i) : type.field_names[i];
      if (const Value* part = field_of(value, type, i))
        add_sizes(name + "." + field, type.fields[i], *part, sizes);
    }
    return;
  }
  for (std::size_t axis = 0; axis < value.shape().size(); ++axis)
    sizes[fmt::format("{}[{}]", name, axis)] = static_cast<double>(value.shape()[axis]);
  if (value.shape().empty() && !value.is_complex())
    sizes[name] = real_of(value.scalar(), read_element(value.scalar(), value.bytes(), 0));
}

}  // namespace

std::string tuning_name(const treadle::Device& device) {
  return (device.backend() ? device.backend()->description : device.description()) +
         (device.uses_vendor() ? "" : ", no vendor libraries");
}

Sizes sizes_of(const Interface& interface, const Arguments& arguments) {
  Sizes sizes;
  for (const Interface::Parameter& parameter : interface.parameters) {
    const auto given = arguments.find(parameter.name);
    add_sizes(parameter.name, parameter.type,
              given == arguments.end() ? parameter.fallback : given->second, sizes);
  }
  return sizes;
}

std::optional<int> classes_apart(const Sizes& tuned, const Sizes& call) {
  int total = 0;
  for (const auto& [name, size] : tuned) {
    const auto given = call.find(name);
    if (given == call.end()) return std::nullopt;
    const int gap = std::abs(class_of(size) - class_of(given->second));
    if (gap > 1) return std::nullopt;
    total += gap;
  }
  return total;
}

}  // namespace treadle::runtime
