#include "formats/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "formats/text.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    if (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
    if (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
    if (text.starts_with(no_break_space)) text.remove_prefix(no_break_space.size());
    if (text.ends_with(no_break_space)) text.remove_suffix(no_break_space.size());
  }
  return text;
}

bool is_line_break(char letter) { return letter == '\n' || letter == '\r'; }

std::string_view first_line(std::string_view text) { return take_line(text); }

/// `#N/A` and the like are a spreadsheet's failed cells, which must not vanish as comments.
bool is_comment(std::string_view line) {
  static constexpr std::array failures{"#N/A",  "#DIV/0",  "#NAME?",  "#NULL!", "#NUM!",
                                       "#REF!", "#VALUE!", "#SPILL!", "#CALC!", "#ERROR!"};
  const auto opens = [&](const char* failure) { return line.starts_with(failure); };
  return line.starts_with('#') && std::none_of(failures.begin(), failures.end(), opens);
}

/// Whether `separator` stands outside quotes, and is not just padding beside another.
bool separates(std::string_view line, char separator) {
  bool is_quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    is_quoted = is_quoted != (line[i] == '"');
    if (is_quoted || line[i] != separator) continue;
    if (separator != '\t' || i == 0 || (line[i - 1] != ',' && line[i - 1] != ';')) return true;
  }
  return false;
}

char find_separator(std::string_view text) {
  constexpr std::string_view candidates = "\t;|, ";
  constexpr std::size_t lines_sampled = 1000;
  std::array<std::size_t, candidates.size()> votes{};
  std::size_t lines = 0;
  while (!text.empty() && lines < lines_sampled) {
    // Titles hold any punctuation, so only lines with digits have a say.
    const std::string_view line = trimmed(take_line(text));
    if (is_comment(line) || line.find_first_of("0123456789") == std::string_view::npos) continue;
    ++lines;
    for (std::size_t i = 0; i < votes.size(); ++i) votes[i] += separates(line, candidates[i]);
  }
  for (std::size_t i = 0; i < votes.size(); ++i) {
    if (2 * votes[i] > lines) return candidates[i];
  }
  return '\0';
}

class Splitter {
 public:
  Splitter(std::string_view text, char separator, const std::string& origin)
      : rest_(text), separator_(separator), origin_(origin) {}

  std::vector<Row> rows() && {
    std::vector<Row> rows;
    for (; !rest_.empty(); ++line_) {
      Row row = next_row();
      while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
      if (!row.cells.empty()) rows.push_back(std::move(row));
      take_line(rest_);
    }
    return rows;
  }

 private:
  Row next_row() {
    skip_padding();
    Row row{line_, is_comment(rest_)};
    // This is how pandas writes a missing value in a table of one column: it is no blank row.
    if (first_line(rest_.substr(0, 3)) == R"("")") return {line_, false, {plain_cell()}};
    if (row.is_comment) rest_.remove_prefix(1);
    while (true) {
      skip_padding();
      row.cells.push_back(rest_.starts_with('"') && !row.is_comment ? quoted_cell() : plain_cell());
      if (!rest_.starts_with(separator_)) return row;
      rest_.remove_prefix(1);
    }
  }

  void skip_padding() {
    while (rest_.starts_with(' ') || (rest_.starts_with('\t') && separator_ != '\t')) {
      rest_.remove_prefix(1);
    }
  }

  std::string_view plain_cell() {
    const auto ends = [&](char letter) { return letter == separator_ || is_line_break(letter); };
    const std::string_view cell(rest_.begin(), std::find_if(rest_.begin(), rest_.end(), ends));
    rest_.remove_prefix(cell.size());
    return trimmed(cell);
  }

  std::string_view quoted_cell() {
    const std::string_view whole = rest_;
    std::size_t end = whole.find('"', 1);
    while (end != std::string_view::npos && whole.substr(end).starts_with("\"\"")) {
      end = whole.find('"', end + 2);
    }
    if (end == std::string_view::npos) refuse_row(origin_, line_, "a quote is never closed");
    for (std::size_t i = 0; i < end; ++i) {
      line_ += whole[i] == '\n' || (whole[i] == '\r' && whole[i + 1] != '\n');
    }
    rest_.remove_prefix(end + 1);
    // With more after the closing quote, the quotes were only part of the text.
    if (!plain_cell().empty()) return whole.substr(0, whole.size() - rest_.size());
    return trimmed(whole.substr(1, end - 1));
  }

  std::string_view rest_;
  char separator_;
  const std::string& origin_;
  std::size_t line_ = 1;
};

/// For a table of one column, or one whose numbers are all words such as `nan` and `true`.
char separator_of_last_line(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  const std::string_view line = text.substr(text.find_last_of("\r\n") + 1);
  for (const char separator : {'\t', ';', '|'}) {
    if (separates(line, separator)) return separator;
  }
  return ',';
}

}  // namespace

Table split_table(std::string_view text, const std::string& origin) {
  text = plain_text(text, origin);
  Table table;
  if (const std::string_view line = first_line(text);
      line.size() == 5 && line.starts_with("sep=")) {
    table.separator = line.back();
    text.remove_prefix(line.size());
  } else {
    table.separator = find_separator(text);
    if (table.separator == '\0') table.separator = separator_of_last_line(text);
  }
  table.rows = Splitter(text, table.separator, origin).rows();
  return table;
}

void refuse_row(const std::string& origin, std::size_t line, std::string_view cause) {
  throw Error(fmt::format("{}:{}: error: {}", origin, line, cause));
}

}  // namespace treadle::formats
