// From an array that a file has already typed to the type that is wanted.
#pragma once

#include <string>

#include "treadle/value.hpp"

namespace treadle::formats {

/// Whether an array of this shape has the axes of `type`, and each size that it states.
bool has_shape(const Type& type, const Shape& shape);

/// A float rounds to a narrower float unless it overflows. Every other conversion must be exact.
/// The Error names `origin` and the first element that does not convert.
Value convert(const Value& array, Scalar type, const std::string& origin);
/// The same for each part. A real number gets an imaginary part of zero.
Value convert_to_complex(const Value& array, Scalar part, const std::string& origin);

}  // namespace treadle::formats
