#include "driver/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/buffer.hpp"
#include "base/leaves.hpp"
#include "treadle/error.hpp"

namespace treadle::driver {
namespace {

const Value* field_of(const Value& value, const Type& type, std::size_t number) {
  const auto& names = value.names();
  if (!names.empty() && !type.field_names.empty()) {
    number = std::find(names.begin(), names.end(), type.field_names[number]) - names.begin();
  }
  return number < value.fields().size() ? &value.fields()[number] : nullptr;
}

[[noreturn]] void refuse(const std::string& name, const Type& type, std::string_view found) {
  throw Error(fmt::format("the argument `{}` must be `{}`, but {}", name, type.spelling(), found));
}

Value record_as(const Value& value, const Type& type, const std::string& name, bool may_widen) {
  if (value.fields().size() != type.fields.size()) {
    refuse(
        name, type,
        value.is_record() ? fmt::format("has {} fields", value.fields().size()) : "has no fields");
  }
  std::vector<Value> fields;
  Shape outer = type.shape;
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    const std::string label = type.field_names.empty() ? std::to_string(i) : type.field_names[i];
    const Value* field = field_of(value, type, i);
    if (field == nullptr) refuse(name, type, fmt::format("has no field `{}`", label));
    Type wanted = type.fields[i];
    wanted.shape.insert(wanted.shape.begin(), outer.begin(), outer.end());
    fields.push_back(as_type(*field, wanted, name + "." + label, may_widen));
    // The fields of an array of records share its shape.
    if (type.is_array())
      std::copy_n(leaves_of(fields.back())[0].shape().begin(), outer.size(), outer.begin());
  }
  return Value::record(type.field_names, std::move(fields));
}

void append_key(const Value& value, bool is_const, std::string& key) {
  key += {static_cast<char>(value.scalar()), static_cast<char>(value.is_complex()),
          static_cast<char>(value.shape().size()), '('};
  for (const std::string& name : value.names()) key += name + ',';
  for (const Value& field : value.fields()) append_key(field, is_const, key);
  key += ')';
  if (!is_const || value.is_record()) return;
  key += value.type().spelling();
  key.append(static_cast<const char*>(value.bytes()), value.buffer()->size());
}

}  // namespace

std::string key_of(const Signature& function, const Arguments& arguments) {
  std::string key = std::to_string(arguments.size());
  for (const Parameter& parameter : function.parameters) {
    const auto given = arguments.find(parameter.name);
    key += ';';
    if (given != arguments.end()) append_key(given->second, parameter.is_const, key);
  }
  return key;
}

void bind_from_value(const Type& pattern, const Value& value, check::TypeBindings& bindings) {
  if (pattern.kind == Type::Kind::parameter && !value.is_record()) {
    Type& bound = bindings.emplace(pattern.name, value.type().element()).first->second;
    if (widens_to(bound.scalar, value.scalar())) bound.scalar = value.scalar();
  }
  for (std::size_t i = 0; i < pattern.fields.size(); ++i) {
    if (const Value* field = field_of(value, pattern, i))
      bind_from_value(pattern.fields[i], *field, bindings);
  }
}

Value as_type(const Value& value, const Type& type, const std::string& name, bool may_widen) {
  if (type.kind == Type::Kind::record) return record_as(value, type, name, may_widen);
  if (value.is_record()) refuse(name, type, "is a record");
  const bool has_shape =
      std::equal(type.shape.begin(), type.shape.end(), value.shape().begin(), value.shape().end(),
                 [](std::int64_t wanted, std::int64_t given) {
                   return wanted == any_size || wanted == given;
                 });
  const bool has_form = has_shape && value.is_complex() == type.is_complex();
  if (has_form && value.scalar() == type.scalar) return value;
  if (!has_form || !may_widen || !widens_to(value.scalar(), type.scalar)) {
    refuse(name, type, fmt::format("is `{}`", value.type().spelling()));
  }
  Value wide = Value::zeros(type.scalar, value.shape());
  void* target = wide.mutable_bytes();
  const void* source = value.bytes();
  for (std::size_t i = 0, count = value.count(); i < count; ++i) {
    write_element(type.scalar, target, i, read_element(value.scalar(), source, i));
  }
  return wide;
}

}  // namespace treadle::driver
