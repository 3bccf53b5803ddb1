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
  /// In the caller's memory, which must outlive it. If that is `const`, so is the array.
  template <class Element>
  requires std::is_same_v<const Element, const T> Array(Element* elements, const Extents& extents)
      : value_(Value::borrow(type(extents), const_cast<T*>(elements))),
        is_read_only_(std::is_const_v<Element>) {}
  Array(std::vector<T>& elements) requires(rank == 1)
      : Array(elements.data(), {std::ssize(elements)}) {}
  Array(const std::vector<T>& elements) requires(rank == 1)
      : Array(elements.data(), {std::ssize(elements)}) {}
  /// A temporary is copied.
  Array(std::vector<T>&& elements) requires(rank == 1) : value_(Value::array(elements)) {}
  /// Throws unless `value` has this type and rank.
  explicit Array(Value value) : value_(std::move(value)) {
    if (value_.type().element() != Value::type_of<T>() || value_.shape().size() != rank)
      throw Error("an array cannot hold a `" + value_.type().spelling() + "`");
  }

  std::int64_t extent(std::size_t axis) const { return value_.shape().at(axis); }
  std::span<const T> elements() const { return value_.elements<T>(); }
  std::span<T> mutable_elements() { return to_change()->template mutable_elements<T>(); }
  const Value& value() const { return value_; }
  Value* to_change() {
    if (is_read_only_) throw Error("an array of `const` elements cannot change");
    return &value_;
  }

  /// What an `inout` parameter takes.
  class InOut {
   public:
    InOut(Array& array) : array_(&array) {}
    InOut(std::vector<T>& elements) requires(rank == 1) : loan_(elements) {}
    InOut(T* elements, const Extents& extents) : loan_(elements, extents) {}
    Value* to_change() { return (array_ != nullptr ? *array_ : loan_).to_change(); }

   private:
    Array* array_ = nullptr;
    Array loan_;
  };

 private:
  static Type type(const Extents& extents) {
    return Value::type_of<T>().with_shape({extents.begin(), extents.end()});
  }

  Value value_;
  bool is_read_only_ = false;
};

}  // namespace treadle
