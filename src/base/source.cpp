#include "base/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace treadle {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

std::size_t characters(std::string_view text) {
  return std::count_if(text.begin(), text.end(), starts_character);
}

std::size_t line_start(const Location& where) {
  const std::string_view before = std::string_view(where.file->text).substr(0, where.begin);
  return before.find_last_of("\r\n") + 1;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view Location::text() const {
  return file == nullptr ? "" : std::string_view(file->text).substr(begin, end - begin);
}

std::string Location::place() const {
  if (file == nullptr) return "treadle";
  const std::size_t start = line_start(*this);
  const std::size_t column = characters(std::string_view(file->text).substr(start, begin - start));
  return fmt::format("{}:{}:{}", file->name, line, column + 1);
}

std::string Location::excerpt() const {
  if (file == nullptr) return "";
  constexpr std::size_t context = 120;
  const std::string_view all = file->text;
  std::size_t start = std::max(line_start(*this), begin - std::min<std::size_t>(begin, context));
  std::size_t stop = std::min({all.find_first_of("\r\n", begin), all.size(), begin + context});
  while (start < begin && !starts_character(all[start])) ++start;
  while (stop > begin && stop < all.size() && !starts_character(all[stop])) --stop;
  std::string shown(all.substr(start, stop - start));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
  const std::size_t indent = characters(all.substr(start, begin - start));
  const std::size_t width = characters(all.substr(begin, std::min<std::size_t>(end, stop) - begin));
  return fmt::format("\n{:5} | {}\n      | {}{}", line, shown, std::string(indent, ' '),
                     std::string(std::max<std::size_t>(width, 1), '^'));
}

std::string Diagnostic::render() const {
  std::string text =
      fmt::format("{}: error: {} [{}]{}", where.place(), message, name, where.excerpt());
  for (const Note& note : notes) {
    text += fmt::format("\n{}: note: {}{}", note.where.place(), note.message, note.where.excerpt());
  }
  if (!hint.empty()) text += "\nhint: " + hint;
  return text;
}

std::string suggest(std::string_view name, const std::vector<std::string>& candidates) {
  std::size_t best = std::min<std::size_t>(name.size() / 2, 2) + 1;
  std::string hint;
  for (const std::string& candidate : candidates) {
    if (std::min(candidate.size(), name.size()) > 64) continue;
    const std::size_t distance = edit_distance(name, candidate);
    if (distance < best) {
      best = distance;
      hint = fmt::format("did you mean `{}`?", candidate);
    }
  }
  return hint;
}

}  // namespace treadle
