// The text of a generated program, and its arguments. None of the user's text is in it, apart from
// the letters and digits of names.
#pragma once

#include <set>

#include "treadle/program.hpp"

namespace treadle::query {

class Code {
 public:
  /// `base`, with a number that makes it a new name.
  std::string fresh(std::string_view base);
  /// The name of an argument, which is a number or an array of this `length`.
  std::string parameter(const std::string& base, const Value& value,
                        const std::string& length = "_");
  void add(const std::string& statements) { body_ += statements + '\n'; }
  /// Adds a `let`, and gives its name.
  std::string define(std::string_view base, const std::string& value);

  /// A module whose function `query` gives a table of `i64`.
  std::string text() const;
  const Arguments& arguments() const { return arguments_; }

 private:
  std::map<std::string, int> counts_;
  std::string parameters_;
  Arguments arguments_;
  std::string body_;
};

/// The statements for one row, whose index is `i`.
class Block {
 public:
  explicit Block(Code& program) : code(program) {}

  /// A variable that has this value.
  std::string name(const std::string& value, std::string_view base);
  /// The same if the value is long, so that text does not grow by being repeated.
  std::string shorten(const std::string& value);
  /// The definitions that `last` needs, and then `last`.
  std::string ending_in(const std::string& last) const;
  std::string lambda(const std::string& result) const;

  Code& code;
  /// Whether the value being made is used for this row. Only then is an overflow an error.
  std::string guard = "true";

 private:
  std::vector<std::pair<std::string, std::string>> definitions_;
  std::map<std::string, std::string> names_;
};

/// Without the parentheses around all of it.
std::string bare(const std::string& expression);
/// Conditions, which are simplified where one is `true` or `false`.
std::string both(const std::string& a, const std::string& b);
std::string either(const std::string& a, const std::string& b);
std::string opposite(const std::string& a);
std::string selected(const std::string& condition, const std::string& a, const std::string& b);
/// `[a, b]`.
std::string vector_of(const std::vector<std::string>& items);

}  // namespace treadle::query
