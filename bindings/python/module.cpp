// `treadle._core`: the C++ interface, nearly as it is. The package gives it a Python manner.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "signals.hpp"
#include "treadle/program.hpp"

namespace treadle::python {
namespace {

using Unlocked = nb::call_guard<nb::gil_scoped_release>;

/// The arguments are replaced by those that the call leaves, if any is `inout`.
Value call(const Program& program, const Signature& function, const nb::list& values,
           const Device& device, const nb::object& progress) {
  Arguments arguments;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].is_none()) continue;
    Value& value = nb::cast<Value&>(values[i]);
    arguments.emplace(function.parameters[i].name, value);
  }
  const InterruptWatch watch;
  CallOptions options{.stop = watch.token()};
  options.print = [](const std::string& line) {
    const nb::gil_scoped_acquire lock;
    nb::module_::import_("builtins")
        .attr("print")(nb::bytes(line.data(), line.size()).attr("decode")("utf-8", "replace"));
  };
  if (!progress.is_none()) {
    options.progress = [&progress](std::int64_t finished, std::int64_t total) {
      const nb::gil_scoped_acquire lock;
      progress(finished, total);
    };
  }
  Value result;
  try {
    const nb::gil_scoped_release unlock;
    await_returned_arrays(device);
    result = program.call(function.name, arguments, device, options);
  } catch (const Error&) {
    // Ctrl-C stops the call, or ends its compiler.
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    throw;
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (function.parameters[i].is_inout) values[i] = arguments.at(function.parameters[i].name);
  }
  return result;
}

void define_types(nb::module_& module) {
  nb::class_<Type>(module, "Type")
      .def_static("named", [](const std::string& name) { return Type::named(name); })
      .def_prop_ro("is_record", [](const Type& type) { return type.kind == Type::Kind::record; })
      .def_prop_ro("is_generic",
                   [](const Type& type) { return type.kind == Type::Kind::parameter; })
      .def_prop_ro("is_function",
                   [](const Type& type) { return type.kind == Type::Kind::function; })
      .def_ro("name", &Type::name)
      .def_ro("shape", &Type::shape)
      .def_ro("field_names", &Type::field_names)
      .def_ro("fields", &Type::fields)
      .def("element", &Type::element)
      .def("member", [](const Type& type, const std::string& name) { return type.member(name); })
      .def("__str__", &Type::spelling);
  nb::class_<Parameter>(module, "Parameter")
      .def_ro("name", &Parameter::name)
      .def_ro("type", &Parameter::type)
      .def_ro("type_text", &Parameter::type_text)
      .def_ro("default_text", &Parameter::default_text)
      .def_ro("is_inout", &Parameter::is_inout);
  nb::class_<Signature>(module, "Signature")
      .def_ro("name", &Signature::name)
      .def_ro("documentation", &Signature::documentation)
      .def_ro("parameters", &Signature::parameters)
      .def_ro("result", &Signature::result)
      .def_ro("result_text", &Signature::result_text);
}

void define_values(nb::module_& module) {
  nb::class_<Value>(module, "Value")
      .def_static("number", number_as)
      .def_static("borrow", borrow)
      .def_static("record", Value::record)
      .def_prop_ro("is_record", &Value::is_record)
      .def_prop_ro("is_number",
                   [](const Value& value) { return !value.is_record() && value.shape().empty(); })
      .def_prop_ro("names", &Value::names)
      .def("take_fields", [](Value& value) { return std::exchange(value.fields(), {}); })
      .def("type", &Value::type)
      .def("copy", [](const Value& value) { return value; })
      .def("to_number", to_number)
      .def("to_numpy", to_numpy)
      .def("to_capsule", to_capsule);
}

}  // namespace

NB_MODULE(_core, module) {
  module.attr("version") = TREADLE_VERSION;
  const nb::exception<Error> error(module, "Error");
  define_types(module);
  define_values(module);
  nb::class_<DeviceListing>(module, "DeviceListing")
      .def_ro("name", &DeviceListing::name)
      .def_ro("description", &DeviceListing::description)
      .def_ro("available", &DeviceListing::available);
  nb::class_<Device>(module, "Device")
      .def_static("open", Device::open, Unlocked())
      .def("without_vendor", &Device::without_vendor)
      .def_static("list", Device::list, Unlocked())
      .def_prop_ro("name", &Device::name);
  nb::class_<Program>(module, "Program")
      .def_static("load", Program::load, Unlocked())
      .def_static("compile", Program::compile, Unlocked())
      .def_static("library", Program::library, Unlocked())
      .def("functions", &Program::functions, nb::rv_policy::copy)
      .def(
          "explain",
          [](const Program& program, const std::string& name, const Device& device) {
            return program.explain(name, device);
          },
          Unlocked())
      .def("call", call, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace treadle::python
