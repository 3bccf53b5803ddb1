#include "treadle/treadle.h"

#include <fmt/core.h>

#include <cstring>

#include "treadle/program.hpp"

struct TreadleProgram : treadle::Program {};
struct TreadleValue : treadle::Value {};

namespace {

using namespace treadle;

thread_local std::string last_error;

/// An argument is the NULL of an earlier failure.
struct FailedBefore {};

template <class T>
T& present(T* handle) {
  if (handle == nullptr) throw FailedBefore();
  return *handle;
}

std::string text(const char* given, std::string_view what) {
  if (given == nullptr) throw Error(fmt::format("the {} is NULL", what));
  return given;
}

template <class Action>
auto guarded(const Action& action) -> decltype(action()) {
  try {
    return action();
  } catch (const FailedBefore&) {
    if (last_error.empty()) last_error = "an argument is NULL";
  } catch (const std::exception& error) {
    last_error = error.what();
  }
  return nullptr;
}

Type type_named(const char* name) {
  const std::optional<Type> type = Type::named(text(name, "type"));
  if (!type) throw Error(fmt::format("there is no type `{}`", name));
  return *type;
}

}  // namespace

const char* treadle_error() { return last_error.c_str(); }

TreadleProgram* treadle_load(const char* path) {
  return guarded([&] { return new TreadleProgram{Program::load(text(path, "path"))}; });
}

TreadleProgram* treadle_compile(const char* source) {
  return guarded(
      [&] { return new TreadleProgram{Program::compile(text(source, "text"), "text.tdl")}; });
}

TreadleProgram* treadle_library(const char* name) {
  return guarded([&] { return new TreadleProgram{Program::library(text(name, "name"))}; });
}

void treadle_free_program(TreadleProgram* program) { delete program; }

TreadleValue* treadle_number(const char* type, const void* number) {
  return guarded([&] {
    if (number == nullptr) throw Error("the number is NULL");
    Value value = Value::zeros_of(type_named(type));
    std::memcpy(value.mutable_bytes(), number, value.parts().count() * size_of(value.scalar()));
    return new TreadleValue{std::move(value)};
  });
}

TreadleValue* treadle_array(const char* type, size_t rank, const int64_t* shape, void* elements) {
  return guarded([&] {
    if (rank > 0 && shape == nullptr) throw Error("the shape is NULL");
    const Type whole = type_named(type).with_shape({shape, shape + rank});
    Value value = Value::zeros_of(whole);
    if (value.count() > 0 && elements == nullptr) throw Error("the elements are NULL");
    return new TreadleValue{value.count() > 0 ? Value::borrow(whole, elements) : value};
  });
}

TreadleValue* treadle_record(size_t count, const TreadleNamed* fields) {
  return guarded([&] {
    std::vector<std::string> names;
    std::vector<Value> values;
    for (const TreadleNamed& field : std::span(fields, count)) {
      if (field.name != nullptr) names.emplace_back(field.name);
      values.push_back(present(field.value));
    }
    return new TreadleValue{Value::record(std::move(names), std::move(values))};
  });
}

void treadle_free(TreadleValue* value) { delete value; }

TreadleValue* treadle_call(const TreadleProgram* program, const char* function, const char* device,
                           size_t count, const TreadleNamed* arguments) {
  return guarded([&] {
    Arguments named;
    for (const TreadleNamed& each : std::span(arguments, count)) {
      if (!named.emplace(text(each.name, "name of an argument"), present(each.value)).second)
        throw Error(fmt::format("the argument `{}` is given twice", each.name));
    }
    Value result = present(program).call(text(function, "function"), named,
                                         Device::open(text(device, "device")));
    for (const Parameter& parameter : program->function(function).parameters) {
      for (const TreadleNamed& each : std::span(arguments, count)) {
        if (parameter.is_inout && parameter.name == each.name) *each.value = {named.at(each.name)};
      }
    }
    return new TreadleValue{std::move(result)};
  });
}

TreadleValue* treadle_field(const TreadleValue* record, const char* name) {
  return guarded([&] {
    const std::string wanted = text(name, "name");
    const std::vector<Value>& fields = present(record).fields();
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (wanted == std::to_string(i)) return new TreadleValue{fields[i]};
    }
    return new TreadleValue{(*record)[wanted]};
  });
}

const int64_t* treadle_shape(const TreadleValue* array, size_t* rank) {
  return guarded([&] {
    if (present(array).shape().empty()) throw Error("the value is no array of numbers");
    if (rank != nullptr) *rank = array->shape().size();
    return array->shape().data();
  });
}

const void* treadle_elements(const TreadleValue* value, const char* type) {
  return guarded([&] {
    const Type held = present(value).type().element();
    if (held != type_named(type))
      throw Error(fmt::format("the value holds {}, not {}", held.spelling(), type));
    return value->bytes();
  });
}
