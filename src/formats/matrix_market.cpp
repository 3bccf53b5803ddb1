// Matrix Market files as the values of a program.
#include "formats/matrix_market.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/convert.hpp"
#include "formats/numbers.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

constexpr std::int64_t max_dense_elements = std::int64_t{1} << 30;
constexpr std::array<std::string_view, 3> entry_fields{"row", "column", "value"};

bool has_real_elements(const Type& type) {
  return type.kind == Type::Kind::parameter ||
         (type.kind == Type::Kind::scalar && type.scalar != Scalar::boolean);
}

Value converted(const Value& numbers, const Type& type, const std::string& origin) {
  if (type.kind == Type::Kind::parameter) return numbers;
  if (is_integer(type.scalar)) {
    for (const double number : numbers.elements<double>()) {
      if (std::abs(number) < 0x1p53 || !std::isfinite(number)) continue;
      throw Error(fmt::format("{}: {} may have been rounded; integers are read only below 2^53",
                              origin, number));
    }
  }
  return convert(numbers, type.scalar, origin);
}

Value dense(const MatrixEntries& matrix, const Type& type, const std::string& origin) {
  const std::int64_t count = matrix.rows * matrix.columns;
  const bool is_vector = type.shape.size() == 1 && std::min(matrix.rows, matrix.columns) <= 1;
  const Shape shape = is_vector ? Shape{count} : Shape{matrix.rows, matrix.columns};
  if (!has_shape(type, shape)) {
    throw Error(fmt::format("{}: expected `{}`, but the matrix is {} x {}", origin, type.spelling(),
                            matrix.rows, matrix.columns));
  }
  if (count > max_dense_elements) {
    throw Error(fmt::format("{}: {} x {} is over the limit of {} elements for a dense array",
                            origin, matrix.rows, matrix.columns, max_dense_elements));
  }
  Value numbers = Value::zeros(Scalar::f64, shape);
  const std::span<double> elements = numbers.mutable_elements<double>();
  for (const MatrixEntry& entry : matrix.entries) {
    elements[entry.row * matrix.columns + entry.column] = entry.value;
  }
  return converted(numbers, type, origin);
}

Value structs(MatrixEntries matrix, const Type& type, const std::string& origin) {
  std::vector<MatrixEntry>& entries = matrix.entries;
  const MatrixEntry corner{static_cast<std::int32_t>(matrix.rows - 1),
                           static_cast<std::int32_t>(matrix.columns - 1), 0};
  const bool has_corner = !entries.empty() && entries.back().row == corner.row &&
                          entries.back().column == corner.column;
  if (!has_corner && corner.row >= 0 && corner.column >= 0) entries.push_back(corner);
  if (type.shape[0] != any_size && type.shape[0] != std::ssize(entries)) {
    throw Error(fmt::format("{}: expected `{}`, but there are {} entries", origin, type.spelling(),
                            entries.size()));
  }
  std::vector<Value> fields;
  const auto add_field = [&](auto member) {
    Value numbers = Value::zeros(Scalar::f64, {std::ssize(entries)});
    std::ranges::transform(entries, numbers.mutable_elements<double>().begin(), member);
    fields.push_back(converted(numbers, type.fields[fields.size()], origin));
  };
  add_field(&MatrixEntry::row);
  add_field(&MatrixEntry::column);
  add_field(&MatrixEntry::value);
  return Value::record(type.field_names, std::move(fields));
}

std::string banner(std::string_view layout, const Value& numbers) {
  return fmt::format("%%MatrixMarket matrix {} {} general\n", layout,
                     is_float(numbers.scalar()) ? "real" : "integer");
}

std::string write_structs(const Value& value) {
  std::array<Value, 2> places;
  std::array<std::int64_t, 2> extents{};
  for (std::size_t axis = 0; axis < places.size(); ++axis) {
    const std::string name(entry_fields[axis]);
    places[axis] = convert(value[name], Scalar::i32, name);
    for (const std::int32_t index : places[axis].elements<std::int32_t>()) {
      if (index < 0) throw Error(fmt::format("an entry has the {} {}", name, index));
      extents[axis] = std::max(extents[axis], std::int64_t{index} + 1);
    }
  }
  const Value& numbers = value["value"];
  const auto rows = places[0].elements<std::int32_t>();
  const auto columns = places[1].elements<std::int32_t>();
  std::string text = banner("coordinate", numbers);
  text += fmt::format("{} {} {}\n", extents[0], extents[1], rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    text += fmt::format("{} {} {}\n", rows[i] + 1L, columns[i] + 1L, literal_of(numbers, i));
  }
  return text;
}

}  // namespace

bool matrix_market_holds(const Type& type) {
  if (type.kind != Type::Kind::record) {
    return has_real_elements(type) && type.is_array() && type.shape.size() <= 2;
  }
  const auto is_real = [](const Type& field) {
    return has_real_elements(field) && !field.is_array();
  };
  return type.shape.size() == 1 && std::ranges::equal(type.field_names, entry_fields) &&
         std::ranges::all_of(type.fields, is_real);
}

Value read_matrix_market(std::string_view text, const Type& type, const std::string& origin) {
  MatrixEntries matrix = read_matrix_entries(text, origin);
  if (type.kind == Type::Kind::record) return structs(std::move(matrix), type, origin);
  return dense(matrix, type, origin);
}

std::string write_matrix_market(const Value& value, const Type&) {
  if (value.is_record()) return write_structs(value);
  const std::int64_t rows = value.shape()[0];
  const std::int64_t columns = value.shape().size() == 2 ? value.shape()[1] : 1;
  std::string text = banner("array", value) + fmt::format("{} {}\n", rows, columns);
  for (std::int64_t column = 0; column < columns; ++column) {
    for (std::int64_t row = 0; row < rows; ++row) {
      text.append(literal_of(value, row * columns + column)).push_back('\n');
    }
  }
  return text;
}

}  // namespace treadle::formats
