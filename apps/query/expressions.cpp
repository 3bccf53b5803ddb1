#include "query/expressions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/numbers.hpp"
#include "harness/own_function.hpp"

namespace treadle::query {
namespace {

using formats::quote;

Term number_literal(const Node& node) {
  const std::optional<Decimal> number = parse_decimal(node.text);
  if (number && number->scale <= max_scale && fits_64_bits(number->digits))
    return constant_term({Kind::decimal, number->scale}, number->digits);
  if (number) {
    throw SqlError(node.at,
                   fmt::format("{} has too many digits; with `e0` after it, it is a double",
                               quote(node.text)));
  }
  const std::optional<double> real = parse_double(node.text);
  if (!real) throw SqlError(node.at, fmt::format("{} is not a finite number", quote(node.text)));
  return real_term(fmt::format("({:.17e})", *real));
}

Term date_literal(const Node& node) {
  const std::optional<std::int64_t> days = parse_date(node.text);
  if (!days)
    throw SqlError(node.at, fmt::format("{} is not a date, as YYYY-MM-DD", quote(node.text)));
  return constant_term({Kind::date}, *days);
}

Value bytes_of(const std::string& text) {
  return Value::array(std::vector<std::uint8_t>(text.begin(), text.end()));
}

class Compiler {
 public:
  explicit Compiler(const Context& context) : context_(context), block_(context.block) {}

  Term term(const Node& node) {
    switch (node.op) {
      case Op::column: return context_.read(node);
      case Op::number: return number_literal(node);
      case Op::string:
        return constant_term({Kind::text, 0, std::make_shared<Dictionary>(1, node.text)}, 0);
      case Op::boolean: return boolean_term(node.text);
      case Op::null: return {.null = "true"};
      case Op::date: return date_literal(node);
      case Op::negate: return negated(number(node.operands[0]));
      case Op::add:
      case Op::subtract: return sum(node);
      case Op::multiply: return product(node);
      case Op::divide: return quotient(node);
      case Op::remainder: return remainder(node);
      case Op::compare: return comparison(node);
      case Op::all:
      case Op::any: return junction(node);
      case Op::invert: return inverted(condition(node.operands[0]));
      case Op::is_null: return boolean_term(term(node.operands[0]).null);
      case Op::like: return like(node);
      case Op::choose:
      case Op::coalesce: return choice(node);
      case Op::to_double: return real(number(node.operands[0]));
      case Op::abs: return absolute(number(node.operands[0]));
      case Op::round: return rounded(node);
      case Op::date_part: return date_part(node);
      default:
        throw SqlError(node.at, "an interval can only be added to a date, or subtracted from one");
    }
  }

  Term condition(const Node& node) {
    const Term value = term(node);
    require_kind(value, {Kind::boolean}, "a condition", node.at);
    return converted(block_, value, {Kind::boolean});
  }

 private:
  Term checked_number(const Term& value, const Node& node) {
    require_kind(value, {Kind::decimal, Kind::real}, "a number", node.at);
    return value.type.kind == Kind::unknown ? converted(block_, value, {Kind::decimal}) : value;
  }
  Term number(const Node& node) { return checked_number(term(node), node); }
  Term real(const Term& value) { return converted(block_, value, {Kind::real}); }

  Term real_result(const std::string& text, const std::string& null) {
    return real_term(block_.shorten(text), block_.shorten(null));
  }
  Term real_operation(const Term& a, char sign, const Term& b) {
    const std::string left = real(a).text;
    return real_result(fmt::format("({} {} {})", left, sign, real(b).text), either(a.null, b.null));
  }
  Term truth(const std::string& text, const std::string& null) {
    const std::string short_null = block_.shorten(null);
    return boolean_term(block_.shorten(both(opposite(short_null), text)), short_null);
  }
  Term inverted(const Term& value) { return truth(opposite(value.text), value.null); }

  Term negated(const Term& value) {
    const std::string text = value.text.starts_with('-') ? value.text.substr(1) : '-' + value.text;
    if (value.type.kind == Kind::real) return real_result(text, value.null);
    return integer_term(block_, value.type, text, value.is_narrow(), value.null, -value.high,
                        -value.low);
  }

  Term absolute(const Term& value) {
    const std::string text = fmt::format("abs({})", bare(value.text));
    if (value.type.kind == Kind::real) return real_result(text, value.null);
    return integer_term(block_, value.type, text, value.is_narrow(), value.null,
                        std::max({value.low, -value.high, Wide{0}}),
                        std::max(-value.low, value.high));
  }

  Term sum(const Node& node) {
    const bool adds = node.op == Op::add;
    const Node* left = &node.operands[0];
    const Node* right = &node.operands[1];
    if (adds && left->op == Op::interval) std::swap(left, right);
    Term a = term(*left);
    const bool has_interval = right->op == Op::interval;
    Term b = term(has_interval ? right->operands[0] : *right);
    if (has_interval) require_kind(a, {Kind::date}, "a date", left->at);
    if (adds && b.type.kind == Kind::date && a.type.kind != Kind::date) std::swap(a, b);
    if (a.type.kind == Kind::date) {
      // It may be an empty column of dates, or of days.
      if (b.type.kind == Kind::unknown) return b;
      if (!adds && b.type.kind == Kind::date)
        return exactly(block_, Op::add, a, negated(b), {Kind::decimal});
      if (b.type.kind != Kind::decimal || b.type.scale > 0)
        throw SqlError(node.at, "a date can only be moved by whole days or by an interval");
      return moved(a, adds ? b : negated(b), has_interval ? right->text : "day", node.at);
    }
    if (a.type.kind == Kind::unknown) return a;
    a = checked_number(a, *left);
    b = checked_number(b, *right);
    const SqlType type = common_type(a.type, b.type, node.at);
    if (type.kind == Kind::real) return real_operation(a, adds ? '+' : '-', b);
    a = converted(block_, a, type);
    b = converted(block_, b, type);
    return exactly(block_, Op::add, a, adds ? b : negated(b), type);
  }

  Term moved(const Term& date, const Term& count, const std::string& unit, std::size_t at) {
    Term result = exactly(block_, Op::add, date, count, date.type);
    if (unit != "day") {
      if (!date.is_constant())
        throw SqlError(at,
                       "adding months or years to a date that is not constant is not supported");
      const auto months = static_cast<std::int64_t>(count.low * (unit == "year" ? 12 : 1));
      result = constant_term(date.type, add_months(static_cast<std::int64_t>(date.low), months));
      result.null = date.null;
    }
    if (result.low >= first_day && result.high <= last_day) return result;
    const std::string text =
        fmt::format("table.checked_date({}, {})", bare(integer_text(result, false)),
                    bare(both(block_.guard, opposite(result.null))));
    return integer_term(block_, date.type, text, true, result.null, first_day, last_day);
  }

  Term product(const Node& node) {
    const Term a = number(node.operands[0]);
    const Term b = number(node.operands[1]);
    if (a.type.kind == Kind::real || b.type.kind == Kind::real) return real_operation(a, '*', b);
    const int scale = a.type.scale + b.type.scale;
    if (scale > max_scale) {
      throw SqlError(node.at,
                     fmt::format("this product has {} decimals, and the limit is {}; cast a "
                                 "factor to double",
                                 scale, max_scale));
    }
    return exactly(block_, Op::multiply, a, b, {Kind::decimal, scale});
  }

  std::string is_zero(const Term& value) {
    if (value.low > 0 || value.high < 0) return "false";
    return fmt::format("({} == 0)", value.total.empty() ? value.text : real(value).text);
  }

  Term quotient(const Node& node) {
    const Term a = number(node.operands[0]);
    Term b = number(node.operands[1]);
    b.null = either(b.null, is_zero(b));
    return real_operation(a, '/', b);
  }

  Term remainder(const Node& node) {
    Term a = number(node.operands[0]);
    Term b = number(node.operands[1]);
    const SqlType type = common_type(a.type, b.type, node.at);
    a = converted(block_, a, type);
    b = converted(block_, b, type);
    b.null = either(b.null, is_zero(b));
    if (type.kind == Kind::real) return real_operation(a, '%', b);
    const bool is_narrow = a.is_narrow() && b.is_narrow();
    const std::string by = integer_text(b, is_narrow);
    // A row that is NULL or is not used may hold anything, also zero.
    const std::string divisor =
        b.is_constant() ? (b.low == 0 ? "1" : by) : selected(fmt::format("{} == 0", by), "1", by);
    const Wide most = std::max({-b.low, b.high, Wide{1}}) - 1;
    const std::string null = either(a.null, b.null);
    if (a.is_constant() && b.is_constant() && b.low != 0)
      return integer_term(block_, type, "", is_narrow, null, a.low % b.low, a.low % b.low);
    return integer_term(block_, type, fmt::format("({} % {})", integer_text(a, is_narrow), divisor),
                        is_narrow, null, std::clamp(a.low, -most, Wide{0}),
                        std::clamp(a.high, Wide{0}, most));
  }

  Term rounded(const Node& node) {
    const Term value = number(node.operands[0]);
    const Term places = number(node.operands[1]);
    if (node.operands[1].op != Op::number || !places.is_constant() || places.type.scale > 0 ||
        places.low < 0 || places.low > max_scale)
      throw SqlError(node.at,
                     fmt::format("`round` takes a literal from 0 to {} decimals", max_scale));
    const int scale = static_cast<int>(places.low);
    if (value.type.kind == Kind::real)
      return real_result(fmt::format("table.round_to({}, 1e{})", bare(value.text), scale),
                         value.null);
    if (scale >= value.type.scale) return value;
    const Wide unit = power_of_ten(value.type.scale - scale);
    return integer_term(
        block_, {Kind::decimal, scale},
        fmt::format("table.divide_rounded({}, {})", bare(integer_text(value, false)), unit), false,
        value.null, value.low / unit - 1, value.high / unit + 1);
  }

  Term date_part(const Node& node) {
    const Term date = term(node.operands[0]);
    require_kind(date, {Kind::date}, "a date", node.operands[0].at);
    const auto year = [](Wide days) { return year_of(static_cast<std::int64_t>(days)); };
    const auto [low, high] = node.text == "year" ? std::pair(year(date.low), year(date.high))
                                                 : std::pair(1, node.text == "month" ? 12 : 31);
    return integer_term(block_, {Kind::decimal},
                        fmt::format("table.date_of({}).{}", bare(date.text), node.text), true,
                        date.null, low, high);
  }

  /// A string in the query is read as the date or the number that it meets.
  static Term as_needed(const Node& node, const Term& value, Kind other) {
    if (node.op != Op::string) return value;
    if (other == Kind::date) return date_literal(node);
    return other == Kind::decimal || other == Kind::real ? number_literal(node) : value;
  }

  /// Puts a constant among the codes of `other`, between two if it is not one of them.
  void place_among(Term& constant, Term& other) {
    const Dictionary& texts = *other.type.dictionary;
    const std::string text = (*constant.type.dictionary)[constant.low];
    const auto found = std::ranges::lower_bound(texts, text);
    Wide code = found - texts.begin();
    if (found == texts.end() || *found != text) {
      other = exactly(block_, Op::multiply, other, constant_term({}, 2), other.type);
      code = 2 * code - 1;
    }
    constant = integer_term(block_, other.type, "", true, constant.null, code, code);
  }

  Term comparison(const Node& node) {
    Term a = term(node.operands[0]);
    Term b = as_needed(node.operands[1], term(node.operands[1]), a.type.kind);
    a = as_needed(node.operands[0], a, b.type.kind);
    if (a.type.kind == Kind::text && b.type.kind == Kind::text &&
        (a.is_constant() || b.is_constant()))
      b.is_constant() ? place_among(b, a) : place_among(a, b);
    const SqlType type = common_type(a.type, b.type, node.at);
    a = converted(block_, a, type);
    b = converted(block_, b, type);
    const auto text_of = [&](const Term& side) {
      return type.kind == Kind::real ? side.text
                                     : integer_text(side, a.is_narrow() && b.is_narrow());
    };
    return truth(fmt::format("({} {} {})", text_of(a), node.text, text_of(b)),
                 either(a.null, b.null));
  }

  /// AND is NULL if an operand is and none is false. OR is, if an operand is and none is true.
  Term junction(const Node& node) {
    const bool is_all = node.op == Op::all;
    const std::string outer = block_.guard;
    std::string text = is_all ? "true" : "false";
    std::string has_null = "false";
    std::string is_open = "true";
    for (const Node& operand : node.operands) {
      const Term next = condition(operand);
      text = block_.shorten(is_all ? both(text, next.text) : either(text, next.text));
      has_null = block_.shorten(either(has_null, next.null));
      is_open =
          is_all ? block_.shorten(both(is_open, either(next.text, next.null))) : opposite(text);
      block_.guard = block_.shorten(both(outer, is_open));
    }
    block_.guard = outer;
    return boolean_term(text, block_.shorten(both(has_null, is_open)));
  }

  Term like(const Node& node) {
    const Term value = term(node.operands[0]);
    require_kind(value, {Kind::text}, "text", node.operands[0].at);
    if (node.operands[1].op != Op::string)
      throw SqlError(node.at, "LIKE with a pattern that is not a literal is not supported");
    if (value.type.kind == Kind::unknown) return boolean_term("false", "true");
    std::string bytes;
    std::vector<std::int64_t> starts{0};
    for (const std::string& text : *value.type.dictionary)
      starts.push_back(std::ssize(bytes += text));
    Arguments arguments{{"bytes", bytes_of(bytes)},
                        {"starts", Value::array(starts)},
                        {"pattern", bytes_of(node.operands[1].text)}};
    const Value matches = harness::OwnFunction("table", "like").call(arguments, context_.device);
    return truth(fmt::format("{}[{}]", block_.code.parameter("matches", matches),
                             selected(value.null, "0", value.text)),
                 value.null);
  }

  /// CASE, and COALESCE, whose condition for each operand is that it is not NULL.
  Term choice(const Node& node) {
    struct Arm {
      std::string condition;
      std::string guard;
      Term value;
    };
    const std::string outer = block_.guard;
    std::vector<Arm> arms;
    SqlType type;
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      const std::string is_reached = block_.guard;
      const bool has_test = node.op == Op::choose && i + 1 < node.operands.size();
      std::string test = has_test ? condition(node.operands[i++]).text : "true";
      block_.guard = block_.shorten(both(is_reached, test));
      const Term value = as_needed(node.operands[i], term(node.operands[i]), type.kind);
      if (node.op == Op::coalesce) test = opposite(value.null);
      type = common_type(type, value.type, node.operands[i].at);
      arms.push_back({test, block_.guard, value});
      block_.guard = block_.shorten(both(is_reached, opposite(test)));
    }
    std::optional<Term> result;
    for (auto arm = arms.rbegin(); arm != arms.rend(); ++arm) {
      block_.guard = arm->guard;
      Term value = converted(block_, arm->value, type);
      if (result && node.op == Op::coalesce) value.null = "false";
      result = result ? chosen(arm->condition, value, *result) : value;
    }
    block_.guard = outer;
    return *result;
  }

  Term chosen(const std::string& test, const Term& a, const Term& b) {
    if (test == "true" || test == "false") return test == "true" ? a : b;
    const std::string null =
        block_.shorten(either(both(test, a.null), both(opposite(test), b.null)));
    if (a.type.kind == Kind::real) return real_result(selected(test, a.text, b.text), null);
    if (a.type.kind == Kind::boolean)
      return boolean_term(block_.shorten(selected(test, a.text, b.text)), null);
    const bool is_narrow = a.is_narrow() && b.is_narrow();
    return integer_term(block_, a.type,
                        selected(test, integer_text(a, is_narrow), integer_text(b, is_narrow)),
                        is_narrow, null, std::min(a.low, b.low), std::max(a.high, b.high));
  }

  const Context& context_;
  Block& block_;
};

}  // namespace

Term compile(const Node& node, const Context& context) { return Compiler(context).term(node); }

std::string compile_condition(const Node& node, const Context& context) {
  return Compiler(context).condition(node).text;
}

}  // namespace treadle::query
