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

/// A number, a row-major array of numbers, or a record (struct or tuple) of values.
///
/// A complex number is a `std::complex`: its real part lies just before its imaginary part.
/// An array of structs is a record with one array a field: `[n]Point` is `{x: [n]f32, y: [n]f32}`.
/// Copies share their elements until one is written. A result stays on its device until it is read.
class Value {
 public:
  /// The record without fields.
  Value() = default;
  Value(Scalar scalar, Shape shape, std::shared_ptr<Buffer> buffer);

  static Value zeros(Scalar scalar, Shape shape);
  /// For a type of numbers, real or complex, with a constant shape.
  static Value zeros_of(const Type& type);
  /// An array in the caller's memory, which `lender` keeps alive. A call reads it in place, and
  /// leaves an `inout` argument there. The type must be one of numbers with a constant shape.
  static Value borrow(const Type& type, void* elements, std::shared_ptr<void> lender = {});
  /// The complex numbers in a float array whose last axis is 2. They share its memory.
  static Value complex(const Value& parts);
  /// `names` is empty for a tuple.
  static Value record(std::vector<std::string> names, std::vector<Value> fields);

  template <class T>
  static Value of(T number) {
    Value value = zeros_of(type_of<T>());
    value.mutable_elements<T>()[0] = number;
    return value;
  }

  template <class T>
  static Value array(const std::vector<T>& elements) {
    Value value = zeros_of(type_of<T>().with_shape({static_cast<std::int64_t>(elements.size())}));
    std::copy(elements.begin(), elements.end(), value.mutable_elements<T>().begin());
    return value;
  }

  bool is_record() const { return buffer_ == nullptr; }
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<Value>& fields() const { return fields_; }
  std::vector<Value>& fields() { return fields_; }
  const Value& operator[](std::string_view name) const;

  /// The type of each number, or of each part of a complex one.
  Scalar scalar() const { return scalar_; }
  bool is_complex() const { return is_complex_; }
  /// The type of a value that is no record.
  Type type() const;
  /// The inverse of `complex`. Any other value is its own parts.
  Value parts() const;
  const Shape& shape() const { return shape_; }
  std::size_t count() const;
  const void* bytes() const;
  void* mutable_bytes();
  const std::shared_ptr<Buffer>& buffer() const { return buffer_; }

  /// These three throw unless the elements have exactly the type `T`.
  template <class T>
  std::span<const T> elements() const {
    require(type_of<T>());
    return {static_cast<const T*>(bytes()), count()};
  }
  template <class T>
  std::span<T> mutable_elements() {
    require(type_of<T>());
    return {static_cast<T*>(mutable_bytes()), count()};
  }
  template <class T>
  T as() const {
    require_single();
    return elements<T>()[0];
  }

  template <class T>
  static Type type_of() {
    if constexpr (std::is_arithmetic_v<T>) {
      return Type::of(scalar_of<T>());
    } else {
      return Type::complex_of(scalar_of<decltype(T().imag())>());
    }
  }

 private:
  void require_numbers() const;
  void require(const Type& wanted) const;
  void require_single() const;

  Scalar scalar_ = Scalar::boolean;
  bool is_complex_ = false;
  Shape shape_;
  std::shared_ptr<Buffer> buffer_;
  std::vector<std::string> names_;
  std::vector<Value> fields_;
};

}  // namespace treadle
