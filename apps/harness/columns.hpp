// From a list of C++ structs to the array of one field, as a call takes it.
#pragma once

#include <functional>

#include "treadle/value.hpp"

namespace treadle::harness {

/// `get` gives each item's number, or with a `width` its row, which is converted to `T`.
template <class T, std::int64_t width = 0, class Items, class Get>
Value column(const Items& items, Get get) {
  const std::int64_t count = std::ssize(items);
  Value value = Value::zeros(scalar_of<T>(), width > 0 ? Shape{count, width} : Shape{count});
  T* out = value.mutable_elements<T>().data();
  for (const auto& item : items) {
    const auto row = std::invoke(get, item);
    if constexpr (width > 0) {
      for (std::int64_t i = 0; i < width; ++i) *out++ = static_cast<T>(row[i]);
    } else {
      *out++ = static_cast<T>(row);
    }
  }
  return value;
}

}  // namespace treadle::harness
