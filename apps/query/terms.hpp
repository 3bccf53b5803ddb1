// SQL values as Treadle expressions, and the conversions between their types.
//
// Each exact value has a range, which follows from those of the columns. It decides between 32 and
// 64 bits, and whether an operation needs a check for overflow.
#pragma once

#include "query/code.hpp"
#include "query/columns.hpp"
#include "query/syntax.hpp"

namespace treadle::query {

struct Term {
  SqlType type;
  /// A `bool` that is false for NULL, an `f64`, or an integer: an `i32` if its range allows, or
  /// else an `i64`. Apart from the `bool`, it may be anything for NULL.
  std::string text = "0";
  std::string null = "false";
  Wide low = 0;
  Wide high = 0;
  /// For a sum that may pass 64 bits, its `table.Total`. Using `text` checks that it does not.
  std::string total;

  bool is_constant() const {
    return type.kind != Kind::real && type.kind != Kind::boolean && low == high;
  }
  bool is_narrow() const { return low >= -INT32_MAX && high <= INT32_MAX; }
};

Term constant_term(const SqlType& type, Wide value);
Term real_term(const std::string& text, const std::string& null = "false");
Term boolean_term(const std::string& text, const std::string& null = "false");
/// `text` is an `i32` if `is_narrow`, and else an `i64`.
Term integer_term(Block& block, const SqlType& type, const std::string& text, bool is_narrow,
                  const std::string& null, Wide low, Wide high);
/// The text of an integer or a boolean as an `i32`, or else as an `i64`.
std::string integer_text(const Term& term, bool is_narrow);

/// `Op::add` or `Op::multiply` of the digits of two exact values.
Term exactly(Block& block, Op op, const Term& a, const Term& b, const SqlType& type);

/// Throws a SqlError unless the term is of one of the `kinds`, or is NULL.
void require_kind(const Term& term, std::initializer_list<Kind> kinds, std::string_view wanted,
                  std::size_t at);
/// The type in which two values meet. A string that is written beside a date or a number must
/// already have been read as one.
SqlType common_type(const SqlType& a, const SqlType& b, std::size_t at);
Term converted(Block& block, const Term& term, const SqlType& type);

/// An `i64` that is ordered as the value is, and is `table.NULL` for NULL.
std::string word_of(const Term& term);
/// The value of such a word, with the type and the range of `like`.
Term term_of_word(Block& block, const std::string& word, const Term& like, const std::string& null);

}  // namespace treadle::query
