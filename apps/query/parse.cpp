// From libpg_query's tree, in JSON, to ours. A node or a field that is not known here is refused.
#include <fmt/core.h>
#include <pg_query.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "formats/numbers.hpp"
#include "query/syntax.hpp"

namespace treadle::query {
namespace {

using Tree = nlohmann::json;

constexpr std::size_t max_query_bytes = 65536;
constexpr int max_nesting = 100;
constexpr std::size_t max_nodes = 20000;

/// What a user calls a node, a field or a kind of PostgreSQL's tree.
std::string feature_named(const std::string& name) {
  static const std::map<std::string, std::string> features{
      {"AEXPR_DISTINCT", "IS DISTINCT FROM"},
      {"AEXPR_NOT_DISTINCT", "IS NOT DISTINCT FROM"},
      {"AEXPR_ILIKE", "ILIKE"},
      {"AEXPR_SIMILAR", "SIMILAR TO"},
      {"AEXPR_OP_ANY", "ANY"},
      {"AEXPR_OP_ALL", "ALL"},
      {"AEXPR_BETWEEN_SYM", "BETWEEN SYMMETRIC"},
      {"AEXPR_NOT_BETWEEN_SYM", "BETWEEN SYMMETRIC"},
      {"A_ArrayExpr", "an array"},
      {"A_Indirection", "a subscript or a field"},
      {"BooleanTest", "IS TRUE, IS FALSE or IS UNKNOWN"},
      {"CollateClause", "COLLATE"},
      {"GroupingFunc", "GROUPING"},
      {"GroupingSet", "ROLLUP, CUBE or GROUPING SETS"},
      {"JOIN_FULL", "FULL JOIN"},
      {"JOIN_RIGHT", "RIGHT JOIN"},
      {"LIMIT_OPTION_WITH_TIES", "WITH TIES"},
      {"MinMaxExpr", "GREATEST or LEAST"},
      {"ParamRef", "a parameter"},
      {"RangeFunction", "a function in FROM"},
      {"RangeSubselect", "a subquery"},
      {"RangeTableSample", "TABLESAMPLE"},
      {"RowExpr", "a row of values"},
      {"SETOP_EXCEPT", "EXCEPT"},
      {"SETOP_INTERSECT", "INTERSECT"},
      {"SETOP_UNION", "UNION"},
      {"SQLValueFunction", "CURRENT_DATE, USER and the like"},
      {"SubLink", "a subquery"},
      {"agg_filter", "FILTER"},
      {"agg_order", "ORDER BY in a function"},
      {"alias", "an alias of a join"},
      {"arrayBounds", "an array"},
      {"bsval", "a bit string"},
      {"catalogname", "a schema"},
      {"colnames", "an alias of a table's columns"},
      {"intoClause", "SELECT INTO"},
      {"isNatural", "NATURAL JOIN"},
      {"lockingClause", "FOR UPDATE"},
      {"over", "a window function"},
      {"schemaname", "a schema"},
      {"useOp", "ORDER BY with USING"},
      {"valuesLists", "VALUES"},
      {"windowClause", "WINDOW"},
      {"withClause", "WITH"}};
  const auto found = features.find(name);
  return found == features.end() ? name : found->second;
}

/// A node of the tree is an object with one field, which is named for its type.
std::string type_of_tree(const Tree& tree) { return tree.begin().key(); }
const Tree& body_of(const Tree& tree) { return tree.begin().value(); }
std::string string_in(const Tree& tree) { return body_of(tree).value("sval", ""); }

const Tree& list_in(const Tree& body, const char* field) {
  static const Tree none = Tree::array();
  return body.contains(field) ? body[field] : none;
}

std::size_t size_of_tree(const Node& node) {
  std::size_t size = 1;
  for (const Node& operand : node.operands) size += size_of_tree(operand);
  return size;
}

class Converter {
 public:
  explicit Converter(const std::string& sql) : sql_(sql) {}

  Select statement(const Tree& root) {
    const Tree& statements = list_in(root, "stmts");
    if (statements.size() != 1) throw SqlError(0, "give exactly one SELECT statement");
    const Tree& tree = statements[0]["stmt"];
    if (const std::string type = type_of_tree(tree); type != "SelectStmt")
      refuse(formats::lower_case(type.substr(0, type.rfind("Stmt"))) + ", which is no SELECT,");
    const Tree& body = body_of(tree);
    if (body["op"] != "SETOP_NONE") refuse(feature_named(body["op"]));
    if (body["limitOption"] == "LIMIT_OPTION_WITH_TIES") refuse(feature_named(body["limitOption"]));
    allow(body, {"distinctClause", "targetList", "fromClause", "whereClause", "groupClause",
                 "havingClause", "sortClause", "limitCount", "limitOffset", "limitOption", "op"});
    Select select;
    select.is_distinct = body.contains("distinctClause");
    if (select.is_distinct && !body["distinctClause"][0].empty()) refuse("DISTINCT ON");
    for (const Tree& target : list_in(body, "targetList"))
      select.outputs.push_back(
          {convert(body_of(target)["val"]), body_of(target).value("name", "")});
    for (const Tree& item : list_in(body, "fromClause")) add_tables(item, select.from, 0);
    if (select.outputs.empty()) refuse("a SELECT of no columns");
    if (select.from.empty()) refuse("a SELECT without FROM");
    select.where = optional(body, "whereClause");
    select.keys = convert_all(list_in(body, "groupClause"));
    select.having = optional(body, "havingClause");
    for (const Tree& item : list_in(body, "sortClause")) {
      const Tree& by = body_of(item);
      allow(by, {"node", "sortby_dir", "sortby_nulls"});
      select.order.push_back({convert(by["node"]), by["sortby_dir"] == "SORTBY_DESC",
                              by["sortby_nulls"] == "SORTBY_NULLS_FIRST"});
    }
    select.limit = row_count(body, "limitCount");
    select.offset = row_count(body, "limitOffset").value_or(0);
    return select;
  }

 private:
  [[noreturn]] void refuse(const std::string& feature) const {
    throw SqlError(at_, fmt::format("{} is not supported", feature));
  }

  void require_few_terms(std::size_t count) const {
    if (count > max_nodes) refuse(fmt::format("an expression of over {} terms", max_nodes));
  }

  void move_to(const Tree& body) {
    if (const int place = body.value("location", -1); place >= 0) at_ = place;
  }

  void allow(const Tree& body, std::initializer_list<std::string_view> fields) {
    for (const auto& [field, value] : body.items()) {
      if (field == "location" || std::ranges::find(fields, field) != fields.end()) continue;
      if (value.is_object()) move_to(value);
      refuse(feature_named(field));
    }
  }

  void add_tables(const Tree& tree, std::vector<From>& tables, int depth) {
    const Tree& body = body_of(tree);
    move_to(body);
    if (depth > max_nesting) refuse(fmt::format("a chain of over {} joins", max_nesting));
    if (type_of_tree(tree) == "RangeVar") {
      allow(body, {"relname", "inh", "relpersistence", "alias"});
      const Tree alias = body.value("alias", Tree::object());
      allow(alias, {"aliasname"});
      tables.push_back({body["relname"], alias.value("aliasname", body["relname"]), at_});
      return;
    }
    if (type_of_tree(tree) != "JoinExpr") refuse(feature_named(type_of_tree(tree)));
    add_tables(body["larg"], tables, depth + 1);
    if (type_of_tree(body["rarg"]) == "JoinExpr") refuse("a join in parentheses after JOIN");
    add_tables(body["rarg"], tables, depth + 1);
    allow(body, {"jointype", "larg", "rarg", "quals", "usingClause"});
    From& right = tables.back();
    right.is_outer = body["jointype"] == "JOIN_LEFT";
    if (!right.is_outer && body["jointype"] != "JOIN_INNER")
      refuse(feature_named(body["jointype"]));
    right.on = optional(body, "quals");
    for (const Tree& name : list_in(body, "usingClause"))
      right.shared_columns.push_back(string_in(name));
  }

  std::optional<std::int64_t> row_count(const Tree& body, const char* field) {
    const std::optional<Node> node = optional(body, field);
    if (!node || node->op == Op::null) return std::nullopt;
    const auto count = formats::try_number(node->text, Scalar::u64);
    if (node->op != Op::number || !count)
      throw SqlError(node->at, "LIMIT and OFFSET need a whole number that is not negative");
    return std::min<std::uint64_t>(*count, INT32_MAX);
  }

  std::optional<Node> optional(const Tree& body, const char* field) {
    return body.contains(field) ? std::optional(convert(body[field])) : std::nullopt;
  }

  std::vector<Node> convert_all(const Tree& list) {
    std::vector<Node> nodes;
    for (const Tree& item : list) nodes.push_back(convert(item));
    return nodes;
  }

  Node convert(const Tree& tree) {
    const std::size_t outer = at_;
    move_to(body_of(tree));
    if (++depth_ > max_nesting) refuse(fmt::format("nesting of over {} levels", max_nesting));
    Node node = expression(type_of_tree(tree), body_of(tree));
    require_few_terms(size_of_tree(node));
    if (--depth_ > 0) at_ = outer;
    return node;
  }

  Node make(Op op, std::vector<Node> operands, std::string text = "") const {
    return {op, at_, std::move(text), std::move(operands)};
  }

  Node inverted_if(bool condition, const Node& node) const {
    return condition ? make(Op::invert, {node}) : node;
  }

  Node expression(const std::string& type, const Tree& body) {
    if (type == "A_Const") return literal(body);
    if (type == "ColumnRef") return column(body["fields"]);
    if (type == "A_Expr") return operation(body);
    if (type == "FuncCall") return call(body);
    if (type == "TypeCast") return cast(body);
    if (type == "CaseExpr") return choice(body);
    if (type == "CoalesceExpr") return make(Op::coalesce, convert_all(body["args"]));
    if (type == "NullTest") {
      return inverted_if(body["nulltesttype"] == "IS_NOT_NULL",
                         make(Op::is_null, {convert(body["arg"])}));
    }
    if (type != "BoolExpr") refuse(feature_named(type));
    const Tree& kind = body["boolop"];
    const Op op = kind == "AND_EXPR" ? Op::all : kind == "OR_EXPR" ? Op::any : Op::invert;
    return make(op, convert_all(body["args"]));
  }

  Node literal(const Tree& body) {
    allow(body, {"ival", "fval", "sval", "boolval", "isnull"});
    if (body.contains("isnull")) return make(Op::null, {});
    if (body.contains("sval")) return make(Op::string, {}, body["sval"].value("sval", ""));
    if (body.contains("fval")) return make(Op::number, {}, body["fval"]["fval"]);
    if (body.contains("boolval"))
      return make(Op::boolean, {}, body["boolval"].value("boolval", false) ? "true" : "false");
    const Tree& integer = body["ival"];
    return make(Op::number, {},
                integer.contains("ival") ? integer["ival"].dump() : omitted_integer());
  }

  /// libpg_query 4.0 leaves an integer out of its JSON unless it is positive.
  std::string omitted_integer() const {
    std::string_view rest = std::string_view(sql_).substr(at_);
    rest.remove_prefix(std::min(rest.find_first_not_of("( \t\r\n"), rest.size()));
    const std::size_t first = rest.find_first_of("0123456789");
    const std::string_view signs = rest.substr(0, first);
    if (signs.find("--") != signs.npos || signs.find("/*") != signs.npos)
      refuse("a comment between a minus and its number");
    const std::string_view digits =
        rest.substr(first, rest.find_first_not_of("0123456789", first) - first);
    return signs.empty() ? std::string(digits) : fmt::format("-{}", digits);
  }

  Node column(const Tree& fields) const {
    if (fields.size() > 2) refuse("a schema");
    Node node = make(type_of_tree(fields.back()) == "A_Star" ? Op::star : Op::column, {},
                     string_in(fields.back()));
    if (fields.size() == 2) node.table = string_in(fields[0]);
    return node;
  }

  Node operation(const Tree& body) {
    const std::string kind = body["kind"];
    const std::string name = string_in(body["name"].back());
    if (kind == "AEXPR_OP") return operator_named(name, body);
    const Node left = convert(body["lexpr"]);
    const Tree& items = list_in(body_of(body["rexpr"]), "items");
    if (kind == "AEXPR_LIKE")
      return inverted_if(name[0] == '!', make(Op::like, {left, convert(body["rexpr"])}));
    if (kind == "AEXPR_NULLIF") {
      const Node is_same = make(Op::compare, {left, convert(body["rexpr"])}, "==");
      return make(Op::choose, {is_same, make(Op::null, {}), left});
    }
    if (kind == "AEXPR_BETWEEN" || kind == "AEXPR_NOT_BETWEEN") {
      return inverted_if(kind != "AEXPR_BETWEEN",
                         make(Op::all, {make(Op::compare, {left, convert(items[0])}, ">="),
                                        make(Op::compare, {left, convert(items[1])}, "<=")}));
    }
    if (kind != "AEXPR_IN") refuse(feature_named(kind));
    require_few_terms(size_of_tree(left) * items.size());
    Node any = make(Op::any, {});
    for (const Node& item : convert_all(items))
      any.operands.push_back(make(Op::compare, {left, item}, "=="));
    return inverted_if(name != "=", any);
  }

  Node operator_named(const std::string& name, const Tree& body) {
    static const std::map<std::string, Op> operators{
        {"+", Op::add},       {"-", Op::subtract}, {"*", Op::multiply}, {"/", Op::divide},
        {"%", Op::remainder}, {"=", Op::compare},  {"<>", Op::compare}, {"<", Op::compare},
        {"<=", Op::compare},  {">", Op::compare},  {">=", Op::compare}};
    const auto found = operators.find(name);
    const bool is_prefix = !body.contains("lexpr");
    if (found == operators.end() || (is_prefix && name != "+" && name != "-"))
      refuse("the operator " + formats::quote(name));
    const Node right = convert(body["rexpr"]);
    if (is_prefix && name == "-") return make(Op::negate, {right});
    // `+x` stays a formula, in which ORDER BY takes a column before an alias.
    if (is_prefix)
      return right.op == Op::number ? right : make(Op::add, {make(Op::number, {}, "0"), right});
    return make(found->second, {convert(body["lexpr"]), right},
                name == "="    ? "=="
                : name == "<>" ? "!="
                               : name);
  }

  Node call(const Tree& body) {
    static const std::map<std::string, Op> functions{
        {"count", Op::count},  {"sum", Op::sum},        {"avg", Op::avg},
        {"min", Op::min},      {"max", Op::max},        {"abs", Op::abs},
        {"round", Op::round},  {"year", Op::date_part}, {"month", Op::date_part},
        {"day", Op::date_part}};
    allow(body, {"funcname", "args", "agg_star", "agg_distinct", "funcformat"});
    std::string name = string_in(body["funcname"].back());
    // The parser puts its own schema before EXTRACT. To DuckDB, `x.round(1)` is `round(x, 1)`.
    if (body["funcname"].size() > 1 && string_in(body["funcname"][0]) != "pg_catalog")
      refuse("a point before a function's name");
    if (name == "like_escape") refuse("ESCAPE");
    std::vector<Node> operands = convert_all(list_in(body, "args"));
    if (name == "extract" && operands.size() == 2) {
      name = formats::lower_case(operands[0].text);
      if (name != "year" && name != "month" && name != "day")
        refuse("EXTRACT of " + formats::quote(name));
      operands.erase(operands.begin());
    }
    const auto found = functions.find(name);
    if (found == functions.end()) refuse("the function " + formats::quote(name));
    const Op op = found->second;
    if (op == Op::count && body.contains("agg_star")) operands.push_back(make(Op::number, {}, "1"));
    if (op == Op::round && operands.size() == 1) operands.push_back(make(Op::number, {}, "0"));
    if (operands.size() != (op == Op::round ? 2 : 1))
      throw SqlError(at_, fmt::format("`{}` cannot take {} arguments", name, operands.size()));
    if (!body.contains("agg_distinct")) return make(op, operands, name);
    if (op != Op::count) refuse(fmt::format("DISTINCT in `{}`", name));
    return make(Op::count_distinct, operands, name);
  }

  Node cast(const Tree& body) {
    const Tree& type = body["typeName"];
    move_to(type);
    allow(type, {"names", "typemod", "typmods"});
    const std::string name = string_in(type["names"].back());
    const Node operand = convert(body["arg"]);
    if (name == "float8" || name == "double") return make(Op::to_double, {operand});
    if (name == "date" && operand.op == Op::string) return make(Op::date, {}, operand.text);
    if (name == "interval" && operand.op == Op::string) return interval(operand.text, type);
    refuse("this cast to " + formats::quote(name));
  }

  /// `INTERVAL '3 months'` or `INTERVAL '3' MONTH`.
  Node interval(const std::string& text, const Tree& type) const {
    static const std::map<int, std::string> masks{{2, "month"}, {4, "year"}, {8, "day"}};
    const std::size_t space = text.find(' ');
    std::string unit = space == text.npos ? "" : formats::lower_case(text.substr(space + 1));
    if (unit.ends_with('s')) unit.pop_back();
    if (type.contains("typmods")) {
      const auto found =
          masks.find(body_of(type["typmods"][0]).value("/ival/ival"_json_pointer, 0));
      unit = found != masks.end() && space == text.npos ? found->second : "";
    }
    const std::string count = text.substr(0, space);
    if ((unit != "year" && unit != "month" && unit != "day") ||
        !formats::try_number(count, Scalar::i32))
      refuse("an interval that is not one whole number of days, months or years");
    return make(Op::interval, {make(Op::number, {}, count)}, unit);
  }

  Node choice(const Tree& body) {
    const std::optional<Node> subject = optional(body, "arg");
    if (subject) require_few_terms(size_of_tree(*subject) * body["args"].size());
    Node node = make(Op::choose, {});
    for (const Tree& arm : body["args"]) {
      const Node test = convert(body_of(arm)["expr"]);
      node.operands.push_back(subject ? make(Op::compare, {*subject, test}, "==") : test);
      node.operands.push_back(convert(body_of(arm)["result"]));
    }
    node.operands.push_back(optional(body, "defresult").value_or(make(Op::null, {})));
    return node;
  }

  const std::string& sql_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

Select parse(const std::string& sql) {
  if (sql.size() > max_query_bytes)
    throw Error(fmt::format("the query is longer than the limit of {} bytes", max_query_bytes));
  const PgQueryParseResult result = pg_query_parse(sql.c_str());
  const std::string text = result.error ? result.error->message : result.parse_tree;
  const bool has_failed = result.error != nullptr;
  const int cursor = has_failed ? result.error->cursorpos : 0;
  pg_query_free_parse_result(result);
  if (has_failed) {
    // The cursor counts characters, from 1.
    std::size_t at = 0;
    for (int left = cursor; at < sql.size(); ++at) {
      if ((sql[at] & 0xC0) != 0x80 && --left <= 0) break;
    }
    throw SqlError(at, text);
  }
  const Tree tree = Tree::parse(text, nullptr, false);
  if (tree.is_discarded()) throw Error("the query is not UTF-8 text");
  return Converter(sql).statement(tree);
}

}  // namespace treadle::query
