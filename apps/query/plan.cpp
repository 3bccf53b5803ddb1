#include "query/plan.hpp"

#include <fmt/format.h>

#include "query/groups.hpp"
#include "query/joins.hpp"

namespace treadle::query {
namespace {

/// For more rows the radix sort is quicker, though it takes longer to compile.
constexpr std::int64_t max_merged_rows = 50000;

std::vector<std::string> words_of(const Term& term) {
  if (term.total.empty()) return {word_of(term)};
  return {selected(term.null, "table.NULL", term.total + ".high"), term.total + ".low"};
}

void order_rows(Code& code, Relation& rows, const Select& select, const Device& device) {
  Row row(code, rows, device);
  std::vector<std::string> key;
  for (const Ordering& by : select.order) {
    const Term term = row[by.value];
    for (const std::string& word : words_of(term)) {
      key.push_back(!by.falls && term.null == "false"
                        ? word
                        : fmt::format("table.sort_word({}, {}, {})", bare(word), by.falls,
                                      by.has_null_first));
    }
  }
  const std::string keys = fmt::format("{}, {}", key.size(), row.block.lambda(vector_of(key)));
  const std::int64_t wanted = select.limit ? select.offset + *select.limit : INT32_MAX;
  rows.pick(code.define(
      "order", std::min(wanted, rows.size) > max_merged_rows
                   ? fmt::format("table.order({}, {})", rows.count, keys)
                   : fmt::format("table.first_in_order({}, {}, {})", rows.count,
                                 select.limit ? std::to_string(wanted) : rows.count, keys)));
}

std::vector<Field> write_answer(Code& code, const Relation& rows, const Select& select,
                                const Device& device) {
  Row row(code, rows, device);
  std::vector<Field> fields;
  std::vector<std::string> stores;
  const std::string index = select.offset > 0 ? fmt::format("i - {}", select.offset) : "i";
  for (const Output& output : select.outputs) {
    const Term term = row[output.value];
    fields.push_back({output.name, term.type, !term.total.empty()});
    for (const std::string& word : words_of(term))
      stores.push_back(fmt::format("answer[{}, {}] = {};", index, stores.size(), bare(word)));
  }
  const std::string end =
      select.limit ? fmt::format("min({}, {})", rows.count, select.offset + *select.limit)
                   : rows.count;
  const std::string count =
      select.offset > 0 ? fmt::format("max({} - {}, 0)", end, select.offset) : end;
  code.add(fmt::format("var answer: [{}, {}]i64;\nparallel i in {}..{} {}\nreturn answer;", count,
                       stores.size(), select.offset, end,
                       row.block.ending_in(fmt::format("{}", fmt::join(stores, "\n")))));
  return fields;
}

}  // namespace

Plan plan_of(Select select, const std::vector<Table*>& tables, const Device& device) {
  Plan plan;
  Relation rows = join_tables(plan.code, select, tables, device);
  if (has_groups(select)) rows = group_rows(plan.code, rows, select, device);
  apply_filters(plan.code, rows, device);
  if (!select.order.empty()) order_rows(plan.code, rows, select, device);
  plan.fields = write_answer(plan.code, rows, select, device);
  return plan;
}

}  // namespace treadle::query
