// Values to and from Python's numbers and arrays.
#pragma once

#include <nanobind/nanobind.h>

#include "treadle/device.hpp"

namespace treadle::python {

namespace nb = nanobind;

/// A Python number as the element type of `type`. Raises if that cannot hold it.
Value number_as(nb::handle number, const Type& type);
/// The elements of a buffer or a DLPack capsule where they lie, or nothing if that cannot be.
std::optional<Value> borrow(nb::handle array, bool writes);

nb::object to_number(const Value& value);
/// These two hand the elements over, and leave `value` empty.
nb::object to_numpy(Value& value);
nb::object to_capsule(Value& value, const Device& device);

/// Waits for the work that other libraries may still be doing in arrays that they have let go.
void await_returned_arrays(const Device& device);

}  // namespace treadle::python
