// Arrays with their element type and rank in their C++ type, for exported functions.
#pragma once

#include <array>
#include <complex>

#include "treadle/error.hpp"
#include "treadle/value.hpp"

namespace treadle {

/// Row-major. Like a Value, it stays on its device until it is read.
template <class T, std::size_t rank = 1>
class Array {
 public:
  using Extents = std::array<std::int64_t, rank>;

  static Array zeros(const Extents& extents) { return Array(Value::zeros_of(type(extents))); }

  Array() : Array(zeros({})) {}
  /// In the caller's memory, which must outlive it. Only an `inout` parameter changes that.
  Array(const T* elements, const Extents& extents)
      : value_(Value::borrow(type(extents), const_cast<T*>(elements))) {}
  Array(const std::vector<T>& elements) requires(rank == 1)
      : Array(elements.data(), {static_cast<std::int64_t>(elements.size())}) {}
  /// A temporary is copied.
  Array(std::vector<T>&& elements) requires(rank == 1) : value_(Value::array(elements)) {}
  /// Throws unless `value` has this type and rank.
  explicit Array(Value value) : value_(std::move(value)) {
    if (value_.type().element() != Value::type_of<T>() || value_.shape().size() != rank)
      throw Error("an array cannot hold a `" + value_.type().spelling() + "`");
  }

  std::int64_t extent(std::size_t axis) const { return value_.shape().at(axis); }
  std::span<const T> elements() const { return value_.elements<T>(); }
  std::span<T> mutable_elements() { return value_.mutable_elements<T>(); }
  const Value& value() const { return value_; }
  Value& value() { return value_; }

 private:
  static Type type(const Extents& extents) {
    return Value::type_of<T>().with_shape({extents.begin(), extents.end()});
  }

  Value value_;
};

}  // namespace treadle
