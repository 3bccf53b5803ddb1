#include "formats/columns.hpp"

#include "base/leaves.hpp"

namespace treadle::formats {
namespace {

void add_columns(const Type& type, const std::vector<std::string>& outer_names, std::size_t& leaf,
                 std::vector<Column>& columns) {
  std::vector<std::string> names = outer_names;
  for (const std::int64_t extent : type.shape) {
    std::vector<std::string> indexed;
    for (const std::string& name : names) {
      for (std::int64_t i = 0; i < extent; ++i) {
        indexed.push_back(name + '[' + std::to_string(i) + ']');
      }
    }
    names = std::move(indexed);
  }
  if (type.kind != Type::Kind::record) {
    std::size_t offset = 0;
    for (const std::string& name : names) {
      if (!type.is_complex()) {
        columns.push_back({name, leaf, offset++});
        continue;
      }
      for (const char* part : {"re", "im"})
        columns.push_back({name + (name.empty() ? "" : ".") + part, leaf, offset++});
    }
    ++leaf;
  }
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    const std::string field =
        type.field_names.empty() ? '_' + std::to_string(i) : type.field_names[i];
    std::vector<std::string> inner = names;
    for (std::string& name : inner) name += name.empty() ? field : '.' + field;
    add_columns(type.fields[i], inner, leaf, columns);
  }
}

}  // namespace

bool has_columns(const Type& record) {
  // As many as a spreadsheet has.
  constexpr double most_columns = 16384;
  double total = 0;
  for (const Type& leaf : leaf_types(record)) {
    double count = 1;
    for (const std::int64_t extent : leaf.shape) count *= static_cast<double>(extent);
    total += count;
  }
  return record.has_constant_size() && total > 0 && total <= most_columns;
}

std::vector<Column> columns_of(const Type& record) {
  std::vector<Column> columns;
  std::size_t leaf = 0;
  add_columns(record, {""}, leaf, columns);
  return columns;
}

}  // namespace treadle::formats
