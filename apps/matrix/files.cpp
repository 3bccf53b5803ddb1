#include "matrix/files.hpp"

#include <fmt/format.h>

#include "formats/gzip.hpp"
#include "formats/npy.hpp"
#include "formats/numbers.hpp"

namespace treadle::matrix {

const formats::Format& format_of(const std::string& path) {
  const formats::Format* format = formats::find_format(path);
  // Image formats would round the result, and hold no single number.
  const Type number = Type::of(Scalar::f64);
  if (format == nullptr || (format->is_typed && !format->holds(number)))
    throw harness::UsageError(fmt::format("{} is not a .npy, .csv, .mtx or .json file", path));
  return *format;
}

harness::Option type_option(std::optional<Scalar>& type) {
  return {"--type", "TYPE", "f32 or f64 (default: f64, unless every file is an .npy of f32)",
          harness::Option::Count::optional, [&type](const std::string& name) {
            if (name != "f32" && name != "f64")
              throw Error(fmt::format("{} is neither f32 nor f64", formats::quote(name)));
            type = name == "f32" ? Scalar::f32 : Scalar::f64;
          }};
}

Input::Input(const std::string& path)
    : Input(path, formats::read_unpacked(path, format_of(path).max_bytes)) {}

Input::Input(std::string name, std::string contents)
    : name_(std::move(name)), contents_(std::move(contents)) {
  if (!format_of(name_).is_typed) return;
  stated_ = formats::npy_type(contents_, name_);
  if (stated_->shape.empty() || stated_->shape.size() > 2) {
    throw Error(fmt::format("{}: a matrix has two axes, but the array has the shape ({})", name_,
                            fmt::join(stated_->shape, ", ")));
  }
}

Value Input::read(Scalar type) const {
  const Shape shape(stated_ ? stated_->shape.size() : 2, any_size);
  return format_of(name_).read(contents_, Type::of(type, shape), name_);
}

Value Input::read_vector(Scalar type) const {
  if (!stated_) return format_of(name_).read(contents_, Type::of(type, {any_size}), name_);
  const Value array = read(type);
  const auto count = static_cast<std::int64_t>(array.count());
  if (std::ranges::count(array.shape(), count) == 0) {
    throw Error(fmt::format("{}: expected one row or one column, but it is {}", name_,
                            fmt::join(array.shape(), " x ")));
  }
  return {type, {count}, array.buffer()};
}

}  // namespace treadle::matrix
