// Each row gets a slot. Where the ranges of the keys are small they give it directly, in the loop
// that also filters and sums. Otherwise a hash table numbers the keys first.
#include "query/groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "formats/numbers.hpp"

namespace treadle::query {
namespace {

/// Direct slots may outnumber the rows up to the first of these.
constexpr std::int64_t slots_always_direct = 4096;
constexpr std::int64_t max_direct_slots = 1 << 24;

/// A column of the groups, at a slot.
using GroupColumn = std::function<Term(Block& block, const std::string& slot)>;

Wide span_of(const Term& key) { return key.high - key.low + 1 + (key.null != "false"); }

class Grouper {
 public:
  Grouper(Code& code, Relation rows, const Select& select, const Device& device)
      : code_(code), rows_(std::move(rows)), device_(device), keys_(select.keys) {
    row_.emplace(code_, rows_, device_);
    Wide slots = 1;
    for (const Node& key : keys_) slots = std::min(slots * span_of((*row_)[key]), Wide{INT32_MAX});
    is_direct_ = slots <= std::clamp(rows_.size, slots_always_direct, max_direct_slots);
    size_ = is_direct_ ? static_cast<std::int64_t>(slots) : rows_.size;
    is_direct_ ? number_directly() : number_by_hashing();
    totals_ = code_.fresh("totals");
    total_of("1", 1);
  }

  /// Replaces the keys and the aggregates in an expression with columns of the groups.
  void rewrite(Node& node) {
    const auto is_node = [&](const Node& known) { return are_alike(known, node); };
    const std::size_t column = std::ranges::find_if(keys_, is_node) - keys_.begin();
    if (column == keys_.size() && node.is_aggregate()) {
      columns_.push_back(aggregate(node));
      keys_.push_back(node);
    }
    // A literal stays one, as it may yet be read as a date or be a pattern.
    if (node.op != Op::column && node.operands.empty()) return;
    if (column < keys_.size()) {
      node = {.op = Op::column, .at = node.at, .column = column};
    } else if (node.op == Op::column) {
      throw SqlError(node.at, fmt::format("{} must be in GROUP BY or in an aggregate",
                                          formats::quote(node.text)));
    }
    for (Node& operand : node.operands) rewrite(operand);
  }

  Relation finish(const Select& select) {
    Relation groups{slots_, size_};
    if (is_direct_ && !select.keys.empty()) {
      const Node one{.op = Op::number, .text = "1"};
      groups.filters.push_back({Op::compare, 0, ">=", {{Op::count, 0, "count", {one}}, one}});
    }
    if (select.having) groups.filters.push_back(*select.having);
    for (Node& filter : groups.filters) rewrite(filter);
    add_loops();
    groups.routes[0].source = [columns = columns_](Block& block, std::size_t column,
                                                   const std::string& slot,
                                                   bool) { return columns[column](block, slot); };
    return groups;
  }

 private:
  void number_directly() {
    Block& block = row_->block;
    std::string slot = "0";
    Wide stride = size_;
    for (const Node& node : keys_) {
      const Term key = (*row_)[node];
      const Wide span = span_of(key);
      stride /= span;
      std::string digit = integer_text(key, key.is_narrow());
      if (key.low != 0) digit = fmt::format("{} - {}", digit, key.low);
      if (key.low != 0 || key.is_constant()) digit = fmt::format("i32({})", bare(digit));
      if (key.null != "false") digit = selected(key.null, fmt::format("i32({})", span - 1), digit);
      slot = slot == "0" ? digit : block.shorten(fmt::format("({} * {} + {})", slot, span, digit));
      columns_.push_back([=](Block& reader, const std::string& group) {
        const std::string place =
            reader.name(fmt::format("i64(i32({}) / {} % {})", group, stride, span), "digit");
        const std::string null =
            key.null == "false" ? "false" : fmt::format("({} == {})", place, span - 1);
        return term_of_word(reader, key.low == 0 ? place : fmt::format("({} + {})", place, key.low),
                            key, null);
      });
    }
    slots_ = std::to_string(size_);
    slot_ = block.name(selected(block.guard, slot, "table.NO_SLOT"), "slot");
    if (block.guard == "true" && slot == "0") slot_ = "i32(0)";
  }

  void number_by_hashing() {
    apply_filters(code_, rows_, device_);
    Row row(code_, rows_, device_);
    std::vector<Term> terms;
    std::vector<std::string> words;
    for (const Node& key : keys_) words.push_back(word_of(terms.emplace_back(row[key])));
    const std::string groups =
        code_.define("groups", fmt::format("table.group({}, {}, {})", rows_.count, words.size(),
                                           row.block.lambda(vector_of(words))));
    for (std::size_t i = 0; i < terms.size(); ++i) {
      columns_.push_back([=, key = terms[i]](Block& reader, const std::string& group) {
        const std::string word =
            reader.name(fmt::format("{}.keys[{}, {}]", groups, group, i), "key");
        return term_of_word(
            reader, word, key,
            key.null == "false" ? "false" : fmt::format("({} == table.NULL)", word));
      });
    }
    row_.emplace(code_, rows_, device_);
    slots_ = fmt::format("len({}.keys)", groups);
    slot_ = groups + ".of_row[i]";
  }

  using Total = std::function<std::string(const std::string& slot)>;

  /// Sums an `i64` that is under 2^bits in size.
  Total total_of(const std::string& term, int bits) {
    const std::size_t index = std::ranges::find(terms_, term) - terms_.begin();
    if (index == terms_.size()) {
      terms_.push_back(term);
      bits_.push_back(std::to_string(bits));
    }
    return [index, totals = totals_](const std::string& slot) {
      return fmt::format("{}[{}, {}]", totals, slot, index);
    };
  }

  /// Accumulates in a loop of its own what `table.sum_by` cannot. `update` has `{0}` for the
  /// element.
  Total accumulate(std::string_view base, std::string_view type, const std::string& first,
                   const std::string& update, const Term& value) {
    const std::string array = code_.fresh(base);
    declarations_ += fmt::format("var {0}: [{1}]{2};\n{0} = {3};\n", array, slots_, type, first);
    const std::string element =
        fmt::format("{}[{}]", array, size_ == 1 && is_direct_ ? "0" : slot_);
    updates_.push_back(fmt::format("if {} {{\n{};\n}}",
                                   bare(both(row_->block.guard, opposite(value.null))),
                                   fmt::format(fmt::runtime(update), element)));
    return [array](const std::string& slot) { return fmt::format("{}[{}]", array, slot); };
  }

  static GroupColumn counted(const Total& count) {
    return [count](Block& block, const std::string& slot) {
      return integer_term(block, {Kind::decimal}, count(slot), false, "false", 0, INT32_MAX);
    };
  }

  GroupColumn aggregate(const Node& node) {
    const Term value = (*row_)[node.operands[0]];
    if (node.op == Op::count_distinct) {
      const std::string counts = code_.define(
          "distinct",
          fmt::format("table.count_distinct_by({}, {}, {})", rows_.count, slots_,
                      row_->block.lambda(fmt::format("({}, {})", slot_, bare(word_of(value))))));
      return counted(
          [counts](const std::string& slot) { return fmt::format("{}[{}]", counts, slot); });
    }
    const Total count = total_of(selected(value.null, "0", "1"), 1);
    if (node.op == Op::count) return counted(count);
    if (value.type.kind == Kind::unknown)
      return [](Block&, const std::string&) { return Term{.null = "true"}; };
    const bool is_extreme = node.op == Op::min || node.op == Op::max;
    if (!is_extreme)
      require_kind(value, {Kind::decimal, Kind::real}, "a number", node.operands[0].at);
    const GroupColumn inner = is_extreme ? extreme(node.text, value) : sum(value);
    return [=, is_mean = node.op == Op::avg](Block& block, const std::string& slot) {
      const std::string null = fmt::format("({} == 0)", count(slot));
      const std::string guard = std::exchange(block.guard, both(block.guard, opposite(null)));
      Term result = inner(block, slot);
      block.guard = guard;
      if (is_mean) {
        const std::string total = converted(block, result, {Kind::real}).text;
        result = real_term(block.shorten(fmt::format("({} / f64({}))", total, count(slot))));
      }
      if (result.type.kind == Kind::boolean) result.text = both(opposite(null), result.text);
      result.null = null;
      return result;
    };
  }

  GroupColumn extreme(const std::string& function, const Term& value) {
    const bool is_narrow = value.is_narrow();
    const std::int64_t most = is_narrow ? INT32_MAX : INT64_MAX;
    const std::string word = value.type.kind == Kind::real ? word_of(real_term(value.text))
                                                           : integer_text(value, is_narrow);
    const Total best = accumulate(
        function, is_narrow ? "i32" : "i64", std::to_string(function == "min" ? most : -most),
        fmt::format("{{0}} = {}({{0}}, {})", function, bare(word)), value);
    return [=](Block& block, const std::string& slot) {
      return term_of_word(block, fmt::format("i64({})", best(slot)), value, "false");
    };
  }

  GroupColumn sum(const Term& value) {
    if (value.type.kind == Kind::real) {
      const Total total = accumulate("sum", "f64", "0", "{0} += " + bare(value.text), value);
      return [total](Block&, const std::string& slot) { return real_term(total(slot)); };
    }
    const std::string term =
        row_->block.shorten(selected(value.null, "0", integer_text(value, false)));
    const int bits = static_cast<int>(
        std::bit_width(static_cast<std::uint64_t>(std::max(-value.low, value.high))));
    if (bits <= 32) {
      return [=, total = total_of(term, bits)](Block& block, const std::string& slot) {
        const Wide most = (Wide{1} << bits) * INT32_MAX;
        return integer_term(block, value.type, total(slot), false, "false", -most, most);
      };
    }
    const Total high = total_of(fmt::format("{} >> 32", term), bits - 31);
    const Total low = total_of(fmt::format("table.low_half({})", bare(term)), 32);
    return [=](Block& block, const std::string& slot) {
      const std::string total =
          block.name(fmt::format("table.total_of({}, {})", high(slot), low(slot)), "total");
      return Term{value.type, fmt::format("table.narrow({}, {})", total, bare(block.guard)),
                  "false",    -INT64_MAX,
                  INT64_MAX,  total};
    };
  }

  void add_loops() {
    const std::string row = row_->block.lambda(fmt::format("({}, {})", slot_, vector_of(terms_)));
    code_.add(fmt::format("let {} = table.{}({}, {}, {}, {});", totals_,
                          is_direct_ ? "sum_by_few" : "sum_by", rows_.count, slots_,
                          is_direct_ ? vector_of(bits_) : std::to_string(terms_.size()), row));
    if (updates_.empty()) return;
    code_.add(fmt::format("{}parallel i in 0..{} {}", declarations_, rows_.count,
                          row_->block.ending_in(fmt::format("{}", fmt::join(updates_, "\n")))));
  }

  Code& code_;
  Relation rows_;
  const Device& device_;
  std::vector<Node> keys_;  ///< and after them the aggregates: one for each column
  std::vector<GroupColumn> columns_;
  std::optional<Row> row_;
  bool is_direct_ = false;
  std::int64_t size_ = 0;
  std::string slots_;
  std::string slot_;
  std::string totals_;
  std::vector<std::string> terms_;
  std::vector<std::string> bits_;
  std::string declarations_;
  std::vector<std::string> updates_;
};

}  // namespace

bool has_groups(const Select& select) {
  return !select.keys.empty() || select.having ||
         std::ranges::any_of(select.outputs, has_aggregate, &Output::value) ||
         std::ranges::any_of(select.order, has_aggregate, &Ordering::value);
}

Relation group_rows(Code& code, Relation rows, Select& select, const Device& device) {
  Grouper grouper(code, std::move(rows), select, device);
  for (Output& output : select.outputs) grouper.rewrite(output.value);
  for (Ordering& by : select.order) grouper.rewrite(by.value);
  return grouper.finish(select);
}

}  // namespace treadle::query
