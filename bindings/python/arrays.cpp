#include "arrays.hpp"

#include <fmt/core.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>

#include <atomic>
#include <cmath>
#include <map>
#include <utility>

#include "treadle/error.hpp"

namespace treadle::python {
namespace {

using nb::dlpack::dtype_code;

std::atomic<std::uint64_t> arrays_returned = 0;

nb::dlpack::dtype dtype_of(Scalar scalar, bool is_complex) {
  const dtype_code code = is_complex            ? dtype_code::Complex
                          : is_float(scalar)    ? dtype_code::Float
                          : is_signed(scalar)   ? dtype_code::Int
                          : is_unsigned(scalar) ? dtype_code::UInt
                                                : dtype_code::Bool;
  return {static_cast<std::uint8_t>(code),
          static_cast<std::uint8_t>(size_of(scalar) * (is_complex ? 16 : 8)), 1};
}

std::optional<Type> type_of(nb::dlpack::dtype dtype) {
  for (int i = 0; i <= static_cast<int>(Scalar::f64); ++i) {
    const auto scalar = static_cast<Scalar>(i);
    if (dtype == dtype_of(scalar, false)) return Type::of(scalar);
    if (is_float(scalar) && dtype == dtype_of(scalar, true)) return Type::complex_of(scalar);
  }
  return std::nullopt;
}

template <class Array>
std::optional<Value> borrow_as(nb::handle object) {
  auto array = std::make_shared<Array>();
  if (!nb::try_cast(object, *array, false)) return std::nullopt;
  std::optional<Type> type = type_of(array->dtype());
  if (!type) return std::nullopt;
  type->shape.assign(array->shape_ptr(), array->shape_ptr() + array->ndim());
  const auto address = reinterpret_cast<std::uintptr_t>(array->data());
  if (array->size() == 0) return Value::zeros_of(*type);
  if (array->device_type() == nb::device::cuda::value) {
    if (address % 16 != 0) return std::nullopt;
    return Device::open(fmt::format("cuda:{}", array->device_id())).borrow(*type, address, array);
  }
  const bool is_on_host = array->device_type() == nb::device::cpu::value ||
                          array->device_type() == nb::device::cuda_host::value;
  if (!is_on_host || address % size_of(type->scalar) != 0) return std::nullopt;
  return Value::borrow(*type, const_cast<void*>(static_cast<const void*>(array->data())), array);
}

template <class... Traits>
nb::object hand_over(Value& value, void* elements, int device_type, int device_id,
                     void (*release)(void*) noexcept) {
  const std::vector<std::size_t> shape(value.shape().begin(), value.shape().end());
  const nb::dlpack::dtype dtype = dtype_of(value.scalar(), value.is_complex());
  const nb::capsule owner(new Value(std::exchange(value, {})), release);
  return nb::ndarray<Traits...>(elements, shape.size(), shape.data(), owner, nullptr, dtype,
                                device_type, device_id)
      .cast();
}

}  // namespace

Value number_as(nb::handle number, const Type& type) {
  const auto refuse = [&](PyObject* kind) {
    PyErr_Format(kind, "%R is not a `%s`", number.ptr(), type.spelling().c_str());
    throw nb::python_error();
  };
  return visit_scalar(type.scalar, [&]<class T>(T result) {
    if constexpr (std::is_floating_point_v<T>) {
      std::complex<double> wide;
      if (!type.is_complex() && PyComplex_Check(number.ptr())) refuse(PyExc_TypeError);
      if (!nb::try_cast(number, wide)) refuse(PyExc_TypeError);
      const std::complex<T> narrow(wide);
      if (std::isinf(narrow.real()) != std::isinf(wide.real()) ||
          std::isinf(narrow.imag()) != std::isinf(wide.imag()))
        refuse(PyExc_OverflowError);
      return type.is_complex() ? Value::of(narrow) : Value::of(narrow.real());
    } else {
      // A count may be written `1e6`.
      const bool is_whole_float =
          PyFloat_Check(number.ptr()) && nb::cast<bool>(number.attr("is_integer")());
      const nb::object whole = is_whole_float ? nb::int_(number) : nb::borrow(number);
      if (!nb::try_cast(whole, result))
        refuse(PyLong_Check(whole.ptr()) && type.scalar != Scalar::boolean ? PyExc_OverflowError
                                                                           : PyExc_TypeError);
      return Value::of(result);
    }
  });
}

std::optional<Value> borrow(nb::handle array, bool writes) {
  return writes ? borrow_as<nb::ndarray<nb::c_contig>>(array)
                : borrow_as<nb::ndarray<nb::ro, nb::c_contig>>(array);
}

nb::object to_number(const Value& value) {
  return visit_scalar(value.scalar(), [&]<class T>(T) {
    if constexpr (std::is_floating_point_v<T>) {
      if (value.is_complex()) return nb::cast(value.as<std::complex<T>>());
    }
    return nb::cast(value.as<T>());
  });
}

nb::object to_numpy(Value& value) {
  void* elements = value.mutable_bytes();
  return hand_over<nb::numpy>(value, elements, nb::device::cpu::value, 0,
                              [](void* held) noexcept { delete static_cast<Value*>(held); });
}

nb::object to_capsule(Value& value, const Device& device) {
  await_returned_arrays(device);  // The copy may go into the memory of one.
  void* elements = reinterpret_cast<void*>(device.address_of(value));
  device.synchronise();
  const int number = std::stoi(device.name().substr(device.name().find(':') + 1));
  return hand_over<>(value, elements, nb::device::cuda::value, number, [](void* held) noexcept {
    ++arrays_returned;
    delete static_cast<Value*>(held);
  });
}

void await_returned_arrays(const Device& device) {
  if (arrays_returned == 0) return;
  thread_local std::map<const void*, std::uint64_t> awaited;
  const std::uint64_t count = arrays_returned;
  if (std::exchange(awaited[device.backend().get()], count) != count) device.synchronise();
}

}  // namespace treadle::python
