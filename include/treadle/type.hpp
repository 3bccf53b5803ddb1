// The types of parameters and results.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "treadle/scalar.hpp"

namespace treadle {

using Shape = std::vector<std::int64_t>;

/// An extent that is known only at run time.
inline constexpr std::int64_t any_size = -1;

/// An element type, and a shape when the type is an array of such elements.
struct Type {
  enum class Kind : std::uint8_t {
    scalar,
    record,     ///< a struct or tuple; with no fields, the result of a function that gives none
    parameter,  ///< the `T` of a generic function
    complex,    ///< `scalar` is the type of each part
    function,   ///< the fields are the parameters, each named `inout` or nothing, and the result
  };

  Kind kind = Kind::record;
  Scalar scalar = Scalar::boolean;
  Shape shape;
  std::string name;                      ///< of a struct or a type parameter
  std::vector<std::string> field_names;  ///< empty for a tuple that does not name its parts
  std::vector<Type> fields;

  static Type of(Scalar scalar, Shape shape = {});
  static Type complex_of(Scalar part, Shape shape = {});
  /// The scalar or complex type of this name.
  static std::optional<Type> named(std::string_view name);

  bool is_array() const { return !shape.empty(); }
  bool is_scalar() const { return kind == Kind::scalar && shape.empty(); }
  bool is_record() const { return kind == Kind::record && shape.empty(); }
  bool is_nothing() const { return kind == Kind::record && fields.empty(); }
  /// Whether the elements are complex numbers.
  bool is_complex() const { return kind == Kind::complex; }
  bool has_constant_size() const;
  Type with_shape(Shape other) const;
  Type element() const { return with_shape({}); }
  /// What `T.Real` or `T.Complex` means when `T` is this type, if anything.
  std::optional<Type> member(std::string_view member_name) const;

  /// As written in a program, with `_` for a run-time extent.
  std::string spelling() const;

  bool operator==(const Type&) const = default;
};

}  // namespace treadle
