// The words that a query's program gives, as text.
#pragma once

#include "query/plan.hpp"

namespace treadle::query {

/// NULL is an empty cell, and empty text is `""`. Unless `is_verbatim`, text that a spreadsheet
/// would take for a formula gets an apostrophe.
std::string csv_of(const std::vector<Field>& fields, const Value& words, bool is_verbatim);
/// An object of `columns` and `rows`. Decimals have all their digits.
std::string json_of(const std::vector<Field>& fields, const Value& words);

}  // namespace treadle::query
