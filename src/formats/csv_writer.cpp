#include "base/leaves.hpp"
#include "formats/columns.hpp"
#include "formats/csv.hpp"
#include "formats/numbers.hpp"

namespace treadle::formats {
namespace {

void append_cell(const Value& array, std::size_t index, bool ends_row, std::string& text) {
  text += array.is_complex() ? complex_literal_of(array, index, 'j') : literal_of(array, index);
  text += ends_row ? '\n' : ',';
}

std::string write_records(const Value& value, const Type& type) {
  const std::vector<Column> columns = columns_of(type.element());
  const std::vector<Value> leaves = leaves_of(value);
  const std::size_t rows = type.is_array() ? leaves[0].shape()[0] : 1;
  std::string text;
  for (const Column& column : columns) text += column.name + ',';
  text.back() = '\n';
  for (std::size_t row = 0; row < rows; ++row) {
    for (const Column& column : columns) {
      const Value& leaf = leaves[column.leaf];
      append_cell(leaf, leaf.count() / rows * row + column.offset, &column == &columns.back(),
                  text);
    }
  }
  return text;
}

}  // namespace

bool csv_holds(const Type& type) {
  if (type.kind != Type::Kind::record) return type.shape.size() <= 2;
  return type.shape.size() <= 1 && has_columns(type.element());
}

std::string write_csv(const Value& value, const Type& type) {
  if (value.is_record()) return write_records(value, type);
  const std::size_t width = value.shape().size() == 2 ? value.shape()[1] : 1;
  std::string text;
  for (std::size_t i = 0, count = value.count(); i < count; ++i) {
    append_cell(value, i, (i + 1) % width == 0, text);
  }
  return text;
}

}  // namespace treadle::formats
