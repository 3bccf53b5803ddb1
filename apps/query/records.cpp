#include "query/records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "formats/table.hpp"
#include "formats/text.hpp"
#include "treadle/error.hpp"

namespace treadle::query {
namespace {

bool ends_line(char letter) { return letter == '\n' || letter == '\r'; }
bool is_filled(std::string_view cell) { return !cell.empty(); }

struct Scanner {
  std::string_view rest;
  char separator;
  std::size_t line;
  const std::string& origin;
  std::deque<std::string> unescaped;

  void skip_line() {
    formats::take_line(rest);
    ++line;
  }

  bool next(Record& record) {
    if (rest.empty()) return false;
    record.line = line;
    record.cells.clear();
    if (!unescaped.empty()) unescaped.clear();
    while (true) {
      skip_padding();
      record.cells.push_back(!rest.empty() && rest[0] == '"' ? quoted() : plain());
      if (rest.empty() || rest[0] != separator) break;
      rest.remove_prefix(1);
    }
    skip_line();
    return true;
  }

  bool is_padding(char letter) const {
    return (letter == ' ' || letter == '\t') && letter != separator;
  }

  void skip_padding() {
    while (!rest.empty() && is_padding(rest[0])) rest.remove_prefix(1);
  }

  std::string_view plain() {
    const char* const start = rest.data();
    const char* const last = start + rest.size();
    const char* end = start;
    while (end != last && *end != separator && !ends_line(*end)) ++end;
    rest.remove_prefix(end - start);
    while (end != start && is_padding(end[-1])) --end;
    return {start, end};
  }

  std::string_view quoted() {
    const std::size_t first_line = line;
    std::size_t end = rest.find('"', 1);
    const std::size_t first_quote = end;
    while (end != rest.npos && rest.substr(end).starts_with("\"\"")) end = rest.find('"', end + 2);
    if (end == rest.npos) formats::refuse_row(origin, line, "a quote is never closed");
    std::string_view text = rest.substr(1, end - 1);
    for (std::size_t i = 0; i < end; ++i)
      line += rest[i] == '\n' || (rest[i] == '\r' && rest[i + 1] != '\n');
    rest.remove_prefix(end + 1);
    if (is_filled(plain()))
      formats::refuse_row(origin, first_line,
                          "text follows a closing quote; double a quote in a cell");
    if (end == first_quote) return text;
    std::string& copy = unescaped.emplace_back();
    for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) copy += text[i];
    return copy;
  }
};

/// The one that cuts the most of the first lines like the header, and then into the most cells.
char find_separator(const Scanner& start) {
  constexpr int lines_sampled = 50;
  char best = ',';
  std::pair<int, std::size_t> best_score;
  for (const char separator : {',', ';', '\t', '|'}) {
    Scanner scanner{start.rest, separator, start.line, start.origin};
    Record record;
    std::pair<int, std::size_t> score;
    try {
      for (int i = 0; i < lines_sampled && scanner.next(record); ++i) {
        if (score.second == 0 && std::ranges::any_of(record.cells, is_filled))
          score.second = record.cells.size();
        score.first += score.second > 1 && record.cells.size() == score.second;
      }
    } catch (const Error&) {
      // Quotes make no sense under a wrong separator. The right one meets the fault again.
    }
    if (score.first > 0 && score > best_score)
      std::tie(best, best_score) = std::pair(separator, score);
  }
  return best;
}

}  // namespace

CsvFile::CsvFile(std::string contents, std::string origin, std::size_t skipped_lines)
    : contents_(std::move(contents)), origin_(std::move(origin)) {
  contents_.erase(contents_.find_last_not_of("\r\n ") + 1);
  Scanner scanner{formats::plain_text(contents_, origin_), ',', 1, origin_};
  while (scanner.line <= skipped_lines && !scanner.rest.empty()) scanner.skip_line();
  if (scanner.rest.starts_with("sep=") && scanner.rest.size() > 5 && ends_line(scanner.rest[5])) {
    separator_ = scanner.rest[4];
    scanner.skip_line();
  } else {
    separator_ = find_separator(scanner);
  }
  scanner.separator = separator_;
  Record header;
  while (std::ranges::none_of(header.cells, is_filled)) {
    if (!scanner.next(header)) throw Error(fmt::format("{} is empty; it needs a header", origin_));
  }
  if (header.cells.size() > 2 && std::ranges::count_if(header.cells, is_filled) == 1)
    formats::refuse_row(origin_, header.line,
                        "this is no header; --skip passes the lines of a title");
  names_.assign(header.cells.begin(), header.cells.end());
  data_start_ = contents_.size() - scanner.rest.size();
  data_line_ = scanner.line;
}

void CsvFile::each_record(const std::function<void(const Record&)>& visit) const {
  Scanner scanner{std::string_view(contents_).substr(data_start_), separator_, data_line_, origin_};
  const std::size_t width = names_.size();
  std::size_t named = width;
  while (names_[named - 1].empty()) --named;
  for (Record record; scanner.next(record);) {
    std::vector<std::string_view>& cells = record.cells;
    if (cells.size() != width) {
      if (cells.size() == 1 && !is_filled(cells[0])) continue;
      // Only separators at the end of the line may differ.
      while (cells.size() > width && !is_filled(cells.back())) cells.pop_back();
      if (cells.size() < named || cells.size() > width) {
        formats::refuse_row(
            origin_, record.line,
            fmt::format("the number of cells is {}, but the header has {}{}", cells.size(), width,
                        width == 1 ? "; --skip passes the lines of a title" : ""));
      }
      cells.resize(width);
    }
    visit(record);
  }
}

}  // namespace treadle::query
