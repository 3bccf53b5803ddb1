#include "treadle/value.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/buffer.hpp"
#include "treadle/error.hpp"

namespace treadle {

Value::Value(Scalar scalar, Shape shape, std::shared_ptr<Buffer> buffer)
    : scalar_(scalar), shape_(std::move(shape)), buffer_(std::move(buffer)) {}

Value Value::zeros(Scalar scalar, Shape shape) {
  const std::size_t bytes = element_count(shape) * size_of(scalar);
  return {scalar, std::move(shape), std::make_shared<Buffer>(bytes, Buffer::Contents::zeros)};
}

Value Value::zeros_of(const Type& type) {
  if (!type.is_complex()) return zeros(type.scalar, type.shape);
  Shape shape = type.shape;
  shape.push_back(2);
  return complex(zeros(type.scalar, std::move(shape)));
}

Value Value::borrow(const Type& type, void* elements, std::shared_ptr<void> lender) {
  if (reinterpret_cast<std::uintptr_t>(elements) % size_of(type.scalar) != 0)
    throw Error("borrowed elements must be aligned to their size");
  const std::size_t bytes =
      element_count(type.shape) * size_of(type.scalar) * (type.is_complex() ? 2 : 1);
  Value value(type.scalar, type.shape,
              std::make_shared<Buffer>(bytes, elements, std::move(lender)));
  value.is_complex_ = type.is_complex();
  return value;
}

Value Value::complex(const Value& parts) {
  parts.require_numbers();
  if (parts.is_complex_ || !is_float(parts.scalar_) || parts.shape_.empty() ||
      parts.shape_.back() != 2) {
    throw Error(fmt::format("complex numbers are made of floats with a last axis of 2, not `{}`",
                            parts.type().spelling()));
  }
  Value value = parts;
  value.is_complex_ = true;
  value.shape_.pop_back();
  return value;
}

Value Value::parts() const {
  Value value = *this;
  if (std::exchange(value.is_complex_, false)) value.shape_.push_back(2);
  return value;
}

Type Value::type() const {
  require_numbers();
  return (is_complex_ ? Type::complex_of : Type::of)(scalar_, shape_);
}

Value Value::record(std::vector<std::string> names, std::vector<Value> fields) {
  if (!names.empty() && names.size() != fields.size()) {
    throw Error(fmt::format("a record has {} names for {} fields", names.size(), fields.size()));
  }
  Value value;
  value.names_ = std::move(names);
  value.fields_ = std::move(fields);
  return value;
}

const Value& Value::operator[](std::string_view name) const {
  const auto found = std::find(names_.begin(), names_.end(), name);
  if (found == names_.end()) throw Error(fmt::format("the value has no field `{}`", name));
  return fields_[found - names_.begin()];
}

std::size_t Value::count() const { return element_count(shape_); }

const void* Value::bytes() const {
  require_numbers();
  return buffer_->on_host(Use::read);
}

void* Value::mutable_bytes() {
  require_numbers();
  if (buffer_.use_count() > 1) {
    auto own = std::make_shared<Buffer>(buffer_->size(), Buffer::Contents::undefined);
    own->copy_from(*buffer_, nullptr);
    buffer_ = std::move(own);
  }
  return buffer_->on_host(Use::modify);
}

void Value::require_numbers() const {
  if (is_record()) throw Error("the value is a record, not numbers");
}

void Value::require(const Type& wanted) const {
  require_numbers();
  if (scalar_ != wanted.scalar || is_complex_ != wanted.is_complex()) {
    throw Error(
        fmt::format("the value holds {}, not {}", type().element().spelling(), wanted.spelling()));
  }
}

void Value::require_single() const {
  if (!shape_.empty()) throw Error("the value is an array, not a single number");
}

}  // namespace treadle
