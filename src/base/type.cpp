#include "treadle/type.hpp"

#include <algorithm>
#include <array>

#include "base/bits.hpp"

namespace treadle {
namespace {

constexpr std::array<std::string_view, 11> scalar_names{"bool", "i8",  "i16", "i32", "i64", "u8",
                                                        "u16",  "u32", "u64", "f32", "f64"};

}  // namespace

std::string_view name_of(Scalar type) { return scalar_names[static_cast<std::size_t>(type)]; }

std::optional<Scalar> scalar_named(std::string_view name) {
  const auto* found = std::find(scalar_names.begin(), scalar_names.end(), name);
  if (found == scalar_names.end()) return std::nullopt;
  return static_cast<Scalar>(found - scalar_names.begin());
}

Type Type::of(Scalar scalar, Shape shape) {
  return {.kind = Kind::scalar, .scalar = scalar, .shape = std::move(shape)};
}

Type Type::complex_of(Scalar part, Shape shape) {
  return {.kind = Kind::complex, .scalar = part, .shape = std::move(shape)};
}

std::optional<Type> Type::named(std::string_view name) {
  if (name == "c32" || name == "c64") return complex_of(name == "c32" ? Scalar::f32 : Scalar::f64);
  const std::optional<Scalar> scalar = scalar_named(name);
  return scalar ? std::optional(of(*scalar)) : std::nullopt;
}

std::optional<Type> Type::member(std::string_view member_name) const {
  if (member_name != "Real" && member_name != "Complex" && member_name != "Bits")
    return std::nullopt;
  if (kind == Kind::parameter) return Type{.kind = kind, .name = (name + '.').append(member_name)};
  if (kind != Kind::scalar && kind != Kind::complex) return std::nullopt;
  if (member_name == "Real") return of(scalar);
  if (member_name == "Bits") {
    if (kind == Kind::complex || scalar == Scalar::boolean) return std::nullopt;
    return of(integer_type(width_of(scalar), false));
  }
  return is_float(scalar) ? std::optional(complex_of(scalar)) : std::nullopt;
}

bool Type::has_constant_size() const {
  return std::count(shape.begin(), shape.end(), any_size) == 0 &&
         std::all_of(fields.begin(), fields.end(),
                     [](const Type& field) { return field.has_constant_size(); });
}

Type Type::with_shape(Shape other) const {
  Type type = *this;
  type.shape = std::move(other);
  return type;
}

std::string Type::spelling() const {
  std::string text;
  for (const std::int64_t extent : shape) {
    text += text.empty() ? "[" : ", ";
    text += extent == any_size ? "_" : std::to_string(extent);
  }
  if (is_array()) text += ']';
  if (kind == Kind::scalar) return text.append(name_of(scalar));
  if (is_complex()) return text + (scalar == Scalar::f32 ? "c32" : "c64");
  if (!name.empty()) return text + name;
  if (kind == Kind::function) {
    text += "fn(";
    for (std::size_t i = 0; i + 1 < fields.size(); ++i) {
      text += (i > 0 ? ", " : "") + field_names[i] + (field_names[i].empty() ? "" : " ");
      text += fields[i].spelling();
    }
    return text + (fields.back().is_nothing() ? ")" : ") -> " + fields.back().spelling());
  }
  text += '(';
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (i > 0) text += ", ";
    if (!field_names.empty()) text += field_names[i] + ": ";
    text += fields[i].spelling();
  }
  return text + ')';
}

}  // namespace treadle
