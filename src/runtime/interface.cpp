#include "runtime/interface.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/leaves.hpp"
#include "runtime/borrowed.hpp"
#include "runtime/device.hpp"

namespace treadle::runtime {
namespace {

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

/// Gives each array of `value` elements that no other value shares.
void unshare(Value& value, DeviceAllocator* device) {
  for (Value& field : value.fields()) unshare(field, device);
  if (value.is_record() || value.buffer().use_count() == 1 || value.buffer()->is_borrowed()) return;
  const Value own = Value::zeros_of(value.type());
  own.buffer()->copy_from(*value.buffer(), value.buffer()->is_only_on_device() ? device : nullptr);
  value = own;
}

}  // namespace

Type field_type(const Type& record, std::size_t number) {
  Type field = record.fields[number];
  field.shape.insert(field.shape.begin(), record.shape.begin(), record.shape.end());
  return field;
}

std::vector<Type> number_types(const Type& type) {
  if (type.kind != Type::Kind::record) return {type};
  std::vector<Type> all;
  for (std::size_t i = 0; i < type.fields.size(); ++i)
    std::ranges::copy(number_types(field_type(type, i)), std::back_inserter(all));
  return all;
}

const Value* field_of(const Value& value, const Type& type, std::size_t number) {
  const auto& names = value.names();
  if (!names.empty() && !type.field_names.empty()) {
    number = std::find(names.begin(), names.end(), type.field_names[number]) - names.begin();
  }
  return number < value.fields().size() ? &value.fields()[number] : nullptr;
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

Value call_through(const Interface& interface, Arguments& arguments, const treadle::Device& device,
                   const std::function<Slots(const Slots&)>& run) {
  DeviceAllocator* memory = device.backend() ? device.backend()->allocator() : nullptr;
  Loans loans;
  Slots slots;
  slots.reserve(4 * interface.parameters.size());
  std::vector<std::pair<const Interface::Parameter*, Value>> homes;
  for (const Interface::Parameter& parameter : interface.parameters) {
    const auto given = arguments.find(parameter.name);
    if (parameter.is_inout) unshare(given->second, memory);
    const Value value = given == arguments.end() ? parameter.fallback
                                                 : as_type(given->second, parameter.type,
                                                           parameter.name, !parameter.is_inout);
    loans.add(parameter.name, value, parameter.is_inout);
    append_slots(value, slots);
    if (parameter.is_inout) homes.emplace_back(&parameter, value);
  }
  const Slots results = run(slots);
  std::size_t next = 0;
  Value result = take_value(interface.result, results, next);
  Loans::detach(result, nullptr, memory);
  std::vector<Value> changed;
  for (const auto& [parameter, home] : homes) {
    changed.push_back(take_value(parameter->type, results, next));
    Loans::detach(changed.back(), &home, memory);
  }
  for (std::size_t i = 0; i < homes.size(); ++i) {
    Loans::write_back(homes[i].second, changed[i], memory);
    arguments[homes[i].first->name] = homes[i].second;
  }
  if (loans.any()) device.synchronise();
  return result;
}

CallOptions completed(CallOptions options, const treadle::Device& device) {
  options.uses_vendor = options.uses_vendor && device.uses_vendor();
  if (!options.print)
    options.print = [](const std::string& line) { fmt::print(stderr, "{}\n", line); };
  return options;
}

}  // namespace treadle::runtime
