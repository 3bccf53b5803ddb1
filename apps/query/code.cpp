#include "query/code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "editing/format.hpp"

namespace treadle::query {
namespace {

bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) || letter == '_';
}

void collect_names(std::string_view text, std::set<std::string_view>& names) {
  for (auto start = text.begin(); start != text.end();) {
    const auto end = std::find_if_not(start, text.end(), is_in_name);
    names.emplace(start, end);
    start = std::find_if(end, text.end(), is_in_name);
  }
}

}  // namespace

std::string Code::fresh(std::string_view base) {
  std::string name;
  for (const char letter : base.substr(0, 30)) name += is_in_name(letter) ? letter : '_';
  if (name.empty() || !std::isalpha(name[0])) name.insert(0, "column_");
  return fmt::format("{}_{}", name, counts_[name]++);
}

std::string Code::parameter(const std::string& base, const Value& value,
                            const std::string& length) {
  for (const auto& [name, given] : arguments_) {
    if (given.buffer() == value.buffer()) return name;
  }
  std::string name = fresh(base);
  const std::string shape = value.shape().empty() ? "" : fmt::format("[{}]", length);
  parameters_ += fmt::format("{}: {}{},\n", name, shape, name_of(value.scalar()));
  arguments_[name] = value;
  return name;
}

std::string Code::define(std::string_view base, const std::string& value) {
  std::string name = fresh(base);
  add(fmt::format("let {} = {};", name, value));
  return name;
}

std::string Code::text() const {
  const std::string text = fmt::format(
      "// Made by `treadle query --emit`.\n\nimport table;\n\n"
      "@unchecked\npub fn query(\n{}) -> [_, _]i64 {{\n{}}}\n",
      parameters_, body_);
  return editing::format(SourceFile{"query.tdl", text});
}

std::string Block::name(const std::string& value, std::string_view base) {
  const auto [entry, is_new] = names_.try_emplace(bare(value));
  if (is_new) definitions_.emplace_back(entry->second = code.fresh(base), entry->first);
  return entry->second;
}

std::string Block::shorten(const std::string& value) {
  constexpr std::size_t longest = 44;
  return value.size() > longest ? name(value, "value") : value;
}

std::string Block::ending_in(const std::string& last) const {
  std::set<std::string_view> needed;
  collect_names(last, needed);
  std::vector<std::string> lines{last};
  for (auto each = definitions_.rbegin(); each != definitions_.rend(); ++each) {
    if (!needed.contains(each->first)) continue;
    collect_names(each->second, needed);
    lines.push_back(fmt::format("let {} = {};", each->first, each->second));
  }
  return fmt::format("{{\n{}\n}}", fmt::join(lines.rbegin(), lines.rend(), "\n"));
}

std::string Block::lambda(const std::string& result) const { return "|i| " + ending_in(result); }

std::string bare(const std::string& expression) {
  if (!expression.starts_with('(')) return expression;
  std::size_t end = 0;
  for (int depth = 1; depth > 0; depth += (expression[end] == '(') - (expression[end] == ')'))
    ++end;
  return end + 1 == expression.size() ? expression.substr(1, end - 1) : expression;
}

std::string both(const std::string& a, const std::string& b) {
  if (a == "true" || b == "false" || a == b) return b;
  if (b == "true" || a == "false") return a;
  return fmt::format("({} && {})", a, b);
}

std::string either(const std::string& a, const std::string& b) {
  if (a == "false" || b == "true" || a == b) return b;
  if (b == "false" || a == "true") return a;
  return fmt::format("({} || {})", a, b);
}

std::string opposite(const std::string& a) {
  if (a == "true" || a == "false") return a == "true" ? "false" : "true";
  return a.starts_with('!') ? a.substr(1) : '!' + a;
}

std::string selected(const std::string& condition, const std::string& a, const std::string& b) {
  if (condition == "true" || a == b) return a;
  if (condition == "false") return b;
  if (condition.starts_with('!')) return selected(opposite(condition), b, a);
  return fmt::format("select({}, {}, {})", bare(condition), bare(a), bare(b));
}

std::string vector_of(const std::vector<std::string>& items) {
  constexpr std::size_t longest_line = 60;
  std::vector<std::string> plain(items.size());
  std::ranges::transform(items, plain.begin(), bare);
  const std::string line = fmt::format("[{}]", fmt::join(plain, ", "));
  return line.size() <= longest_line || items.size() == 1
             ? line
             : fmt::format("[\n{},\n]", fmt::join(plain, ",\n"));
}

}  // namespace treadle::query
