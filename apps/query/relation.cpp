#include "query/relation.hpp"

#include <fmt/format.h>

namespace treadle::query {
namespace {

Term read_column(Block& block, const Column& column, const std::string& name,
                 const std::string& cell, const std::string& is_absent) {
  const Kind kind = column.type.kind;
  if (kind == Kind::unknown) return {.null = "true"};
  const Scalar storage = column.cells.scalar();
  const bool is_narrow = size_of(storage) <= 4;
  const std::string value =
      block.name(size_of(storage) < 4 ? fmt::format("i32({})", cell) : cell, name);
  const std::string is_marked = kind == Kind::real ? fmt::format("is_nan({})", value)
                                : is_narrow ? fmt::format("({} == {})", value, null_code(storage))
                                            : fmt::format("({} == table.NULL)", value);
  const std::string null = either(is_absent, column.has_null ? is_marked : "false");
  if (kind == Kind::real) return real_term(value, null);
  if (kind == Kind::boolean) return boolean_term(fmt::format("({} == 1)", value), null);
  return integer_term(block, column.type, value, is_narrow, null, column.low, column.high);
}

}  // namespace

void Relation::pick(const std::string& rows) {
  for (auto& entry : routes) entry.second.arrays.push_back(rows);
  count = fmt::format("len({})", rows);
}

Row::Row(Code& code, const Relation& relation, const Device& device)
    : block(code), context_{block, device, [this, routes = relation.routes](const Node& column) {
                              const Route& route = routes.at(column.source);
                              std::string row = "i";
                              for (auto array = route.arrays.rbegin(); array != route.arrays.rend();
                                   ++array)
                                row = block.name(fmt::format("{}[{}]", *array, row), "row");
                              return route.source(block, column.column, row, route.is_optional);
                            }} {
  for (const Node& filter : relation.filters)
    block.guard = block.shorten(both(block.guard, compile_condition(filter, context_)));
}

Relation relation_of(Code& code, std::size_t source, const std::string& name, const Table& table) {
  const std::string count = code.parameter(name + "_rows", Value::of(table.rows()));
  const Source read = [&table, count](Block& block, std::size_t index, const std::string& row,
                                      bool is_optional) {
    const Column& column = table.column(index);
    const std::string& heading = table.file().names()[index];
    const std::string array = block.code.parameter(heading, column.cells, count);
    return read_column(block, column, heading,
                       is_optional ? fmt::format("table.at({}, {})", array, row)
                                   : fmt::format("{}[{}]", array, row),
                       is_optional ? fmt::format("({} < 0)", row) : "false");
  };
  return {count, table.rows(), {{source, {read}}}};
}

void apply_filters(Code& code, Relation& relation, const Device& device) {
  if (relation.filters.empty()) return;
  Row row(code, relation, device);
  relation.pick(code.define("kept", fmt::format("table.rows_where({}, {})", relation.count,
                                                row.block.lambda(bare(row.block.guard)))));
  relation.filters.clear();
}

}  // namespace treadle::query
