#include "query/binding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "formats/numbers.hpp"

namespace treadle::query {
namespace {

using formats::lower_case;
using formats::quote;

class Binder {
 public:
  Binder(Select& select, Tables& tables) : select_(select) {
    for (const From& from : select.from) {
      const auto found = tables.find(lower_case(from.table));
      if (found == tables.end()) {
        throw SqlError(from.at,
                       fmt::format("there is no table {}; give it as --table NAME=FILE.csv",
                                   quote(from.table)));
      }
      if (!aliases_.try_emplace(lower_case(from.alias), sources_.size()).second)
        throw SqlError(from.at,
                       fmt::format("{} is in FROM twice; use an alias", quote(from.alias)));
      sources_.push_back(&found->second);
    }
  }

  std::vector<Table*> bind_all() {
    for (From& from : select_.from) {
      join_on_shared_columns(from);
      ++visible_;
      if (from.on) bind_node(*from.on, "ON");
    }
    bind_outputs();
    if (select_.where) bind_node(*select_.where, "WHERE");
    for (Node& key : select_.keys) {
      if (!take_position(key)) bind_node(key, "", true);
      if (has_aggregate(key)) throw SqlError(key.at, "an aggregate cannot stand in GROUP BY");
    }
    if (select_.having) bind_node(*select_.having, "", true);
    for (Ordering& by : select_.order) {
      if (!take_position(by.value) && !take_alias(by.value, false)) bind_node(by.value, "", true);
    }
    if (select_.is_distinct) group_by_outputs();
    return sources_;
  }

 private:
  const std::vector<std::string>& names_in(std::size_t source) const {
    return sources_[source]->file().names();
  }

  Node column_at(std::size_t source, std::size_t index, std::size_t at) const {
    sources_[source]->want(index);
    return {.op = Op::column,
            .at = at,
            .text = names_in(source)[index],
            .source = source,
            .column = index};
  }

  /// The range of sources in which a column or a star looks.
  std::pair<std::size_t, std::size_t> sources_for(const Node& node) const {
    if (node.table.empty()) return {0, visible_};
    const auto found = aliases_.find(lower_case(node.table));
    if (found == aliases_.end() || found->second >= visible_)
      throw SqlError(node.at, fmt::format("FROM has no table {} so far", quote(node.table)));
    return {found->second, found->second + 1};
  }

  bool is_hidden(const Node& node, std::size_t source, std::size_t index) const {
    return node.table.empty() && hidden_.contains({source, index});
  }

  std::optional<Node> find_column(const Node& node) const {
    // PostgreSQL's parser cuts a name to 63 bytes, at a character's end.
    const bool may_be_cut = node.text.size() >= 60;
    const std::string wanted = lower_case(node.text);
    const auto [first, end] = sources_for(node);
    std::optional<Node> found;
    for (std::size_t source = first; source < end; ++source) {
      const std::vector<std::string>& names = names_in(source);
      const bool has_exact = std::ranges::count(names, node.text) > 0;
      for (std::size_t i = 0; i < names.size(); ++i) {
        const std::string name = lower_case(names[i]);
        const bool matches = has_exact    ? names[i] == node.text
                             : may_be_cut ? name.starts_with(wanted)
                                          : name == wanted;
        if (!matches || is_hidden(node, source, i)) continue;
        if (found) {
          throw SqlError(node.at, fmt::format("{} is ambiguous: {}", quote(node.text),
                                              found->source == source
                                                  ? "its table has two such columns"
                                                  : "put its table's name and a point before it"));
        }
        found = column_at(source, i, node.at);
      }
    }
    return found;
  }

  [[noreturn]] void refuse_column(const Node& node) const {
    constexpr std::size_t most_listed = 30;
    std::vector<std::string> known;
    for (auto [source, end] = sources_for(node); source < end; ++source) {
      for (const std::string& name : names_in(source))
        if (known.size() <= most_listed)
          known.push_back(known.size() < most_listed ? quote(name) : "...");
    }
    throw SqlError(
        node.at,
        fmt::format("there is no column {} among {}{}", quote(node.text), fmt::join(known, ", "),
                    known.size() == 1 ? "; --skip passes the lines of a title" : ""));
  }

  /// `clause` is one that allows no aggregate, or else empty.
  void bind_node(Node& node, std::string_view clause, bool sees_aliases = false) {
    if (node.op == Op::star) throw SqlError(node.at, "a `*` can only be a whole column of SELECT");
    if (node.op == Op::column) {
      if (const std::optional<Node> found = find_column(node)) {
        node = *found;
      } else if (!sees_aliases || !take_alias(node, true)) {
        refuse_column(node);
      }
      return;
    }
    if (node.is_aggregate() && !clause.empty())
      throw SqlError(node.at, fmt::format("an aggregate cannot stand in {}", clause));
    for (Node& operand : node.operands) {
      bind_node(operand, node.is_aggregate() ? "another" : clause,
                sees_aliases && !node.is_aggregate());
    }
  }

  void join_on_shared_columns(From& from) {
    for (const std::string& name : from.shared_columns) {
      Node left{.op = Op::column, .at = from.at, .text = name};
      bind_node(left, "USING");
      ++visible_;
      Node right{.op = Op::column, .at = from.at, .text = name, .table = from.alias};
      bind_node(right, "USING");
      --visible_;
      hidden_.insert({right.source, right.column});
      left.table = select_.from[left.source].alias;
      right.table = from.alias;
      if (!from.on) from.on = Node{Op::all, from.at};
      from.on->operands.push_back({Op::compare, from.at, "==", {left, right}});
    }
  }

  void bind_outputs() {
    std::vector<Output> outputs;
    for (Output& output : select_.outputs) {
      Node& value = output.value;
      if (value.op != Op::star) {
        bind_node(value, "");
        const bool has_name = value.op == Op::column || value.op >= Op::abs;
        output.is_name_made_up = output.name.empty() && value.op != Op::column;
        if (output.name.empty())
          output.name = has_name ? value.text : fmt::format("column{}", outputs.size() + 1);
        outputs.push_back(output);
        continue;
      }
      for (auto [source, end] = sources_for(value); source < end; ++source) {
        for (std::size_t i = 0; i < names_in(source).size(); ++i) {
          if (!is_hidden(value, source, i))
            outputs.push_back({column_at(source, i, value.at), names_in(source)[i]});
        }
      }
    }
    select_.outputs = outputs;
  }

  bool take_position(Node& node) const {
    if (node.op != Op::number) return false;
    const auto position = formats::try_number(node.text, Scalar::u32);
    if (!position || *position < 1 || *position > select_.outputs.size())
      throw SqlError(node.at, fmt::format("SELECT has no column number {}", node.text));
    node = select_.outputs[*position - 1].value;
    return true;
  }

  /// A name that was made up, as `day` is for `day(x)`, must not hide a table's column.
  bool take_alias(Node& node, bool takes_made_up) const {
    if (node.op != Op::column || !node.table.empty()) return false;
    const Node* found = nullptr;
    for (const Output& output : select_.outputs) {
      if (lower_case(output.name) != lower_case(node.text)) continue;
      if (output.is_name_made_up && !takes_made_up) continue;
      if (found != nullptr && !are_alike(*found, output.value))
        throw SqlError(node.at, fmt::format("SELECT has two columns {}", quote(node.text)));
      found = &output.value;
    }
    if (found != nullptr) node = *found;
    return found != nullptr;
  }

  void group_by_outputs() {
    const bool has_groups = !select_.keys.empty() || select_.having;
    for (const Output& output : select_.outputs) {
      if (has_groups || has_aggregate(output.value))
        throw SqlError(output.value.at,
                       "SELECT DISTINCT with groups or aggregates is not supported");
      select_.keys.push_back(output.value);
    }
  }

  Select& select_;
  std::vector<Table*> sources_;
  std::map<std::string, std::size_t> aliases_;
  std::size_t visible_ = 0;  ///< how many of the sources a name can mean
  std::set<std::pair<std::size_t, std::size_t>> hidden_;  ///< the right columns of USING
};

}  // namespace

std::vector<Table*> bind_names(Select& select, Tables& tables) {
  return Binder(select, tables).bind_all();
}

}  // namespace treadle::query
