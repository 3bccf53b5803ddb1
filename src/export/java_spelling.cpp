#include "export/java_spelling.hpp"

#include <fmt/format.h>

#include <array>
#include <regex>
#include <sstream>

#include "base/bits.hpp"
#include "export/names.hpp"

namespace treadle::exporting::java {
namespace {

std::string camel_case(const std::string& name) {
  std::string result;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool joins = i > 0 && name[i] == '_' && std::islower(name[i + 1]) != 0;
    result += joins ? static_cast<char>(std::toupper(name[++i])) : name[i];
  }
  return result;
}

}  // namespace

std::string identifier(const std::string& name) {
  constexpr std::string_view taken =
      " _ abstract assert boolean break byte case catch char class const continue default do "
      "double else enum extends false final finally float for goto if implements import "
      "instanceof int interface long native new null package private protected public return "
      "short static strictfp super switch synchronized this throw throws transient true try void "
      "volatile while clone close equals finalize getClass hashCode notify notifyAll toString wait "
      "java treadle AutoCloseable BooleanArray ByteArray Call DoubleArray FloatArray IntArray "
      "LongArray Object Override ShortArray ";
  return taken.find(" " + name + " ") == std::string_view::npos ? name : name + "_";
}

std::string member_name(const std::string& name) { return identifier(camel_case(name)); }

std::string class_name(const std::string& name) {
  std::string result = camel_case(name);
  result[0] = static_cast<char>(std::toupper(result[0]));
  return identifier(result);
}

std::string primitive(Scalar scalar) {
  constexpr std::array names{"boolean", "byte", "short", "int",   "long",  "byte",
                             "short",   "int",  "long",  "float", "double"};
  return names.at(static_cast<std::size_t>(scalar));
}

std::string title(Scalar scalar) { return class_name(primitive(scalar)); }

std::string literal(const Value& value) {
  if (value.is_record()) return {};
  const std::string box = "java.lang." + title(value.scalar());
  std::string text = decimal_literal(value, box + ".POSITIVE_INFINITY", box + ".NaN");
  if (text.empty() || !is_integer(value.scalar())) return text;
  const auto bits = static_cast<std::int64_t>(read_element(value.scalar(), value.bytes(), 0));
  if (size_of(value.scalar()) == 8) return fmt::format("{}L", bits);
  return value.scalar() == Scalar::i32 ? text
                                       : fmt::format("({}) {}L", primitive(value.scalar()), bits);
}

std::string javadoc_lines(const std::string& text) {
  // Besides HTML: `*/` ends the comment, `@` starts a tag, and `\u` is read even in comments.
  constexpr std::string_view special = "&<>*@\\";
  std::string escaped;
  for (const char c : text) {
    escaped += special.find(c) == std::string_view::npos ? std::string(1, c)
                                                         : fmt::format("&#{};", int{c});
  }
  std::istringstream lines(
      std::regex_replace(escaped, std::regex("`([^`\n]+)`"), "<code>$1</code>"));
  std::string result;
  for (std::string line; std::getline(lines, line);)
    result += fmt::format("   * {}\n", line.empty() ? "<p>" : line);
  return result;
}

}  // namespace treadle::exporting::java
