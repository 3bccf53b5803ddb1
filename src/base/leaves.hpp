// Below the front end there are no records: a value is the list of its scalars and arrays.
// Complex numbers are one array of floats, with one more axis for their two parts.
#pragma once

#include <vector>

#include "base/bits.hpp"
#include "treadle/value.hpp"

namespace treadle {

Value scalar_value(Scalar type, Bits bits);

/// The scalars and arrays of scalars that make up `type`, in field order.
std::vector<Type> leaf_types(const Type& type);
std::vector<Value> leaves_of(const Value& value);
/// Builds a value of `type` from the leaves that start at `next`, and moves `next` past them.
Value assemble(const Type& type, const std::vector<Value>& leaves, std::size_t& next);

}  // namespace treadle
