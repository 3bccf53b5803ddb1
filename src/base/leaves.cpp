#include "base/leaves.hpp"

namespace treadle {

Value scalar_value(Scalar type, Bits bits) {
  Value value = Value::zeros(type, {});
  write_element(type, value.mutable_bytes(), 0, bits);
  return value;
}

std::vector<Type> leaf_types(const Type& type) {
  if (type.is_complex()) {
    Type parts = Type::of(type.scalar, type.shape);
    parts.shape.push_back(2);
    return {parts};
  }
  if (type.kind != Type::Kind::record) return {type};
  std::vector<Type> leaves;
  for (const Type& field : type.fields) {
    for (Type& leaf : leaf_types(field)) {
      leaf.shape.insert(leaf.shape.begin(), type.shape.begin(), type.shape.end());
      leaves.push_back(std::move(leaf));
    }
  }
  return leaves;
}

std::vector<Value> leaves_of(const Value& value) {
  if (!value.is_record()) return {value.parts()};
  std::vector<Value> leaves;
  for (const Value& field : value.fields()) {
    for (Value& leaf : leaves_of(field)) leaves.push_back(std::move(leaf));
  }
  return leaves;
}

Value assemble(const Type& type, const std::vector<Value>& leaves, std::size_t& next) {
  if (type.is_complex()) return Value::complex(leaves[next++]);
  if (type.kind != Type::Kind::record) return leaves[next++];
  std::vector<Value> fields;
  for (const Type& field : type.fields) fields.push_back(assemble(field, leaves, next));
  return Value::record(type.field_names, std::move(fields));
}

}  // namespace treadle
