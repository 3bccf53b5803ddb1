// The arguments and results of Treadle functions.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "treadle/type.hpp"

namespace treadle {

class Buffer;

/// A scalar, a row-major array of scalars, or a record (struct or tuple) of values.
///
/// An array of structs is a record with one array a field: `[n]Point` is `{x: [n]f32, y: [n]f32}`.
/// Copies share their elements until one is written. A result stays on its device until it is read.
class Value {
 public:
  /// The record without fields.
  Value() = default;
  Value(Scalar scalar, Shape shape, std::shared_ptr<Buffer> buffer);

  static Value zeros(Scalar scalar, Shape shape);
  /// `names` is empty for a tuple.
  static Value record(std::vector<std::string> names, std::vector<Value> fields);

  template <class T>
  static Value of(T number) {
    Value value = zeros(scalar_of<T>(), {});
    value.mutable_elements<T>()[0] = number;
    return value;
  }

  template <class T>
  static Value array(const std::vector<T>& elements) {
    Value value = zeros(scalar_of<T>(), {static_cast<std::int64_t>(elements.size())});
    std::copy(elements.begin(), elements.end(), value.mutable_elements<T>().begin());
    return value;
  }

  bool is_record() const { return buffer_ == nullptr; }
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<Value>& fields() const { return fields_; }
  std::vector<Value>& fields() { return fields_; }
  const Value& operator[](std::string_view name) const;

  Scalar scalar() const { return scalar_; }
  const Shape& shape() const { return shape_; }
  std::size_t count() const;
  const void* bytes() const;
  void* mutable_bytes();
  const std::shared_ptr<Buffer>& buffer() const { return buffer_; }

  /// These three throw unless the elements have exactly the type `T`.
  template <class T>
  std::span<const T> elements() const {
    require(scalar_of<T>());
    return {static_cast<const T*>(bytes()), count()};
  }
  template <class T>
  std::span<T> mutable_elements() {
    require(scalar_of<T>());
    return {static_cast<T*>(mutable_bytes()), count()};
  }
  template <class T>
  T as() const {
    require_single();
    return elements<T>()[0];
  }

 private:
  void require(Scalar wanted) const;
  void require_single() const;

  Scalar scalar_ = Scalar::boolean;
  Shape shape_;
  std::shared_ptr<Buffer> buffer_;
  std::vector<std::string> names_;
  std::vector<Value> fields_;
};

}  // namespace treadle
