#include "driver/arguments.hpp"

#include "base/buffer.hpp"

namespace treadle::driver {
namespace {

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

/// A record is taken as a tuple, whose arrays may have any extents.
Type open_type_of(const Value& value) {
  if (!value.is_record()) return value.type().with_shape(Shape(value.shape().size(), any_size));
  Type type{.field_names = value.names()};
  for (const Value& field : value.fields()) type.fields.push_back(open_type_of(field));
  return type;
}

}  // namespace

runtime::Interface interface_of(const Signature& function, const check::Instance& instance,
                                const Arguments& given, const std::vector<Value>& values) {
  runtime::Interface interface { .result = instance.result };
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Parameter& parameter = function.parameters[i];
    interface.parameters.push_back({parameter.name, instance.parameter(i).type, parameter.is_inout,
                                    given.contains(parameter.name) ? Value() : values[i]});
  }
  return interface;
}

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
  } else if (pattern.kind == Type::Kind::parameter && !pattern.is_array()) {
    bindings.emplace(pattern.name, open_type_of(value));
  }
  for (std::size_t i = 0; i < pattern.fields.size(); ++i) {
    if (const Value* field = runtime::field_of(value, pattern, i))
      bind_from_value(pattern.fields[i], *field, bindings);
  }
}

}  // namespace treadle::driver
