#include "query/terms.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace treadle::query {
namespace {

std::string_view kind_name(Kind kind) {
  constexpr std::array names{"NULL", "a condition", "a number", "a number", "a date", "text"};
  return names[static_cast<std::size_t>(kind)];
}

std::string remark_on(const SqlType& type) { return type.remark.empty() ? "" : ": " + type.remark; }

std::string cast_text(const std::string& text, bool is_narrow) {
  return fmt::format("{}({})", is_narrow ? "i32" : "i64", bare(text));
}

std::shared_ptr<const Dictionary> merged(const std::shared_ptr<const Dictionary>& a,
                                         const std::shared_ptr<const Dictionary>& b) {
  if (a == b || std::ranges::includes(*a, *b)) return a;
  if (std::ranges::includes(*b, *a)) return b;
  const auto all = std::make_shared<Dictionary>();
  std::ranges::set_union(*a, *b, std::back_inserter(*all));
  return all;
}

Term recoded(Block& block, const Term& term, const SqlType& type) {
  const Dictionary& to = *type.dictionary;
  std::vector<std::int32_t> codes;
  for (const std::string& text : *term.type.dictionary)
    codes.push_back(static_cast<std::int32_t>(std::ranges::lower_bound(to, text) - to.begin()));
  const std::string text =
      term.is_constant() ? ""
                         : fmt::format("{}[{}]", block.code.parameter("codes", Value::array(codes)),
                                       selected(term.null, "0", term.text));
  return integer_term(block, type, text, true, term.null, codes[term.low], codes[term.high]);
}

}  // namespace

Term constant_term(const SqlType& type, Wide value) {
  return {type, fmt::format("{}", value), "false", value, value};
}

Term real_term(const std::string& text, const std::string& null) {
  return {{Kind::real}, text, null, -INT64_MAX, INT64_MAX};
}

Term boolean_term(const std::string& text, const std::string& null) {
  return {{Kind::boolean}, text, null, 0, 1};
}

Term integer_term(Block& block, const SqlType& type, const std::string& text, bool is_narrow,
                  const std::string& null, Wide low, Wide high) {
  Term term{type, fmt::format("{}", low), block.shorten(null), low, high};
  if (low == high) return term;
  // Among literals alone, `select` would be an `i64`.
  const bool needs_cast =
      term.is_narrow() != is_narrow || (is_narrow && text.starts_with("select("));
  term.text = block.shorten(needs_cast ? cast_text(text, term.is_narrow()) : text);
  return term;
}

std::string integer_text(const Term& term, bool is_narrow) {
  const bool is_ready = term.type.kind != Kind::boolean && term.is_narrow() == is_narrow;
  return term.is_constant() || is_ready ? term.text : cast_text(term.text, is_narrow);
}

Term exactly(Block& block, Op op, const Term& a, const Term& b, const SqlType& type) {
  const auto [low, high] =
      op == Op::add ? std::pair(a.low + b.low, a.high + b.high)
                    : std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  const std::string null = block.shorten(either(a.null, b.null));
  if (!fits_64_bits(low) || !fits_64_bits(high)) {
    const std::string text = fmt::format("table.{}({}, {}, {})", op == Op::add ? "add" : "multiply",
                                         bare(integer_text(a, false)), bare(integer_text(b, false)),
                                         bare(both(block.guard, opposite(null))));
    return integer_term(block, type, text, false, null, -INT64_MAX, INT64_MAX);
  }
  const bool is_narrow = a.is_narrow() && b.is_narrow() && low >= -INT32_MAX && high <= INT32_MAX;
  const std::string right = integer_text(b, is_narrow);
  const bool subtracts = op == Op::add && right.starts_with('-');
  const std::string text = fmt::format("({} {} {})", integer_text(a, is_narrow),
                                       subtracts       ? '-'
                                       : op == Op::add ? '+'
                                                       : '*',
                                       right.substr(subtracts));
  return integer_term(block, type, text, is_narrow, null, low, high);
}

void require_kind(const Term& term, std::initializer_list<Kind> kinds, std::string_view wanted,
                  std::size_t at) {
  if (term.type.kind == Kind::unknown || std::ranges::count(kinds, term.type.kind) > 0) return;
  throw SqlError(at, fmt::format("this must be {}, but is {}{}", wanted, kind_name(term.type.kind),
                                 remark_on(term.type)));
}

SqlType common_type(const SqlType& a, const SqlType& b, std::size_t at) {
  if (a.kind == Kind::unknown || b.kind == Kind::unknown) return a.kind == Kind::unknown ? b : a;
  if (kind_name(a.kind) != kind_name(b.kind)) {
    throw SqlError(at, fmt::format("{} and {} do not go together{}{}", kind_name(a.kind),
                                   kind_name(b.kind), remark_on(a), remark_on(b)));
  }
  if (a.kind == Kind::text) return {Kind::text, 0, merged(a.dictionary, b.dictionary), a.remark};
  return a.kind == b.kind ? SqlType{a.kind, std::max(a.scale, b.scale)} : SqlType{Kind::real};
}

Term converted(Block& block, const Term& term, const SqlType& type) {
  if (term.type.kind == Kind::unknown) {
    if (type.kind == Kind::boolean) return boolean_term("false", "true");
    return type.kind == Kind::real ? real_term("0.0", "true") : Term{type, "0", "true"};
  }
  if (type.kind == Kind::real && term.type.kind == Kind::decimal) {
    // A division would round a long constant twice, and it would differ from a cell of its digits.
    if (term.is_constant() && std::max(term.low, -term.low) > Wide{1} << 53)
      return real_term(fmt::format("({}e-{})", term.low, term.type.scale), term.null);
    std::string text = term.total.empty() ? fmt::format("f64({})", bare(term.text))
                                          : fmt::format("table.float_of_total({})", term.total);
    if (term.type.scale > 0) text = fmt::format("({} / 1e{})", text, term.type.scale);
    return real_term(block.shorten(text), term.null);
  }
  if (type.kind == Kind::text && type.dictionary != term.type.dictionary)
    return recoded(block, term, type);
  if (type.kind != Kind::decimal || type.scale == term.type.scale) return term;
  return exactly(block, Op::multiply, term,
                 constant_term(type, power_of_ten(type.scale - term.type.scale)), type);
}

std::string word_of(const Term& term) {
  const std::string word = term.type.kind == Kind::real
                               ? fmt::format("table.word_of({})", bare(term.text))
                               : integer_text(term, false);
  return selected(term.null, "table.NULL", word);
}

Term term_of_word(Block& block, const std::string& word, const Term& like,
                  const std::string& null) {
  if (like.type.kind == Kind::real)
    return real_term(fmt::format("table.float_of({})", bare(word)), null);
  if (like.type.kind == Kind::boolean)
    return boolean_term(both(opposite(null), fmt::format("({} == 1)", word)), null);
  return integer_term(block, like.type, word, false, null, like.low, like.high);
}

}  // namespace treadle::query
