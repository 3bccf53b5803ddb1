// From the text of a Matrix Market file to its entries.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <numeric>

#include "formats/matrix_market.hpp"
#include "formats/numbers.hpp"
#include "formats/table.hpp"
#include "formats/text.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

constexpr std::int64_t max_count = INT32_MAX;

/// The words of each line in turn.
class Lines {
 public:
  explicit Lines(std::string_view text) : next_(text.begin()), end_(text.end()) {}

  /// Skips blank lines. False at the end of the text.
  bool advance() {
    for (count_ = 0; count_ == 0 && next_ != end_; ++number_) split_line();
    return count_ > 0;
  }
  bool advance_past_comments() {
    while (advance()) {
      if (!words_[0].starts_with('%')) return true;
    }
    return false;
  }

  std::size_t number() const { return number_; }
  std::size_t count() const { return count_; }
  std::string_view operator[](std::size_t index) const { return words_[index]; }
  std::size_t bytes_left() const { return end_ - next_; }

 private:
  static bool is_space(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

  void split_line() {
    const char* at = next_;
    while (at != end_ && *at != '\n' && *at != '\r') {
      const char* const start = at++;
      if (is_space(*start)) continue;
      while (at != end_ && !is_space(*at)) ++at;
      // A comment may follow the numbers.
      const bool is_comment = *start == '%' && count_ > 0 && words_[0][0] != '%';
      if (is_comment) {
        at = std::find_if(at, end_, [](char letter) { return letter == '\n' || letter == '\r'; });
      } else if (count_++ < words_.size()) {
        words_[count_ - 1] = {start, at};
      }
    }
    if (at != end_ && *at++ == '\r' && at != end_ && *at == '\n') ++at;
    next_ = at;
  }

  const char* next_;
  const char* end_;
  std::size_t number_ = 0;
  std::size_t count_ = 0;
  std::array<std::string_view, 5> words_;
};

/// Stable, so that repeats are summed in the order of the file.
void sort_by_place(MatrixEntries& matrix) {
  std::vector<MatrixEntry>& entries = matrix.entries;
  const auto is_before = [](const MatrixEntry& a, const MatrixEntry& b) {
    return a.row != b.row ? a.row < b.row : a.column < b.column;
  };
  if (std::is_sorted(entries.begin(), entries.end(), is_before)) return;
  // A bucket is one row, or several when there are more rows than entries.
  const int shift = std::bit_width(static_cast<std::size_t>(matrix.rows) / entries.size() / 2);
  std::vector<std::uint32_t> ends((matrix.rows >> shift) + 2);
  for (const MatrixEntry& entry : entries) ++ends[(entry.row >> shift) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<MatrixEntry> sorted(entries.size());
  for (const MatrixEntry& entry : entries) sorted[ends[entry.row >> shift]++] = entry;
  entries = std::move(sorted);
  auto first = entries.begin();
  for (const std::uint32_t end : ends) {
    const auto last = entries.begin() + end;
    if (!std::is_sorted(first, last, is_before)) std::stable_sort(first, last, is_before);
    first = last;
  }
}

void sum_repeats(std::vector<MatrixEntry>& entries) {
  if (entries.empty()) return;
  auto kept = entries.begin();
  for (auto next = kept + 1; next != entries.end(); ++next) {
    if (next->row == kept->row && next->column == kept->column) {
      kept->value += next->value;
    } else {
      *++kept = *next;
    }
  }
  entries.erase(kept + 1, entries.end());
}

class MatrixMarketReader {
 public:
  MatrixMarketReader(std::string_view text, const std::string& origin)
      : lines_(text), origin_(origin) {}

  MatrixEntries read(int part, int parts) && {
    read_banner();
    read_sizes();
    kept_ = row_block(matrix_.rows, part, parts);
    // The declared count is trusted only as far as the text could hold it.
    const std::size_t shortest_line = is_array_ ? 2 : 4;
    const auto room = std::min<std::size_t>(declared_, lines_.bytes_left() / shortest_line + 1);
    matrix_.entries.reserve((mirror_ == 0 ? room : 2 * room) / parts);
    std::int64_t found = 0;
    for (; lines_.advance_past_comments(); ++found) {
      if (found == declared_) {
        refuse(fmt::format("there are more entries than the {} that line {} calls for", declared_,
                           sizes_line_));
      }
      add(is_array_ ? next_element() : next_entry());
    }
    if (found < declared_) {
      refuse(fmt::format("the file ends after {} of the {} entries that line {} calls for", found,
                         declared_, sizes_line_));
    }
    if (std::ssize(matrix_.entries) > max_count) {
      refuse(fmt::format("with both triangles there are more than {} entries", max_count));
    }
    sort_by_place(matrix_);
    sum_repeats(matrix_.entries);
    return std::move(matrix_);
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    refuse_row(origin_, std::max<std::size_t>(lines_.number(), 1), cause);
  }

  /// Which of `choices` the banner's word at `index` is.
  std::string_view choice(std::size_t index, std::initializer_list<std::string_view> choices,
                          std::string_view listed) const {
    const auto* found = std::find(choices.begin(), choices.end(), lower_case(lines_[index]));
    if (found != choices.end()) return *found;
    refuse(fmt::format("the header has {} where {} can be read", quote(lines_[index]), listed));
  }

  void read_banner() {
    const bool is_banner = lines_.advance() && lines_.count() == 5 && lines_[0].starts_with('%') &&
                           lower_case(lines_[0]).ends_with("%matrixmarket");
    if (!is_banner) {
      refuse("expected a header such as `%%MatrixMarket matrix coordinate real general`");
    }
    choice(1, {"matrix"}, "only `matrix`");
    is_array_ = choice(2, {"coordinate", "array"}, "`coordinate` or `array`") == "array";
    is_pattern_ = choice(3, {"real", "double", "integer", "unsigned-integer", "pattern"},
                         "`real`, `integer` or `pattern`") == "pattern";
    const std::string_view symmetry =
        choice(4, {"general", "symmetric", "hermitian", "skew-symmetric"},
               "`general`, `symmetric` or `skew-symmetric`");
    mirror_ = symmetry == "general" ? 0 : symmetry == "skew-symmetric" ? -1 : 1;
    if (is_array_ && is_pattern_) refuse("a `pattern` needs the `coordinate` format");
  }

  void read_sizes() {
    if (!lines_.advance_past_comments()) refuse("the file ends before the matrix's size");
    require_words(is_array_ ? 2 : 3, is_array_ ? "the numbers of rows and columns"
                                               : "the numbers of rows, columns and entries");
    sizes_line_ = lines_.number();
    const std::int64_t rows = matrix_.rows = whole(0, "the number of rows", 0, max_count);
    matrix_.columns = whole(1, "the number of columns", 0, max_count);
    if (mirror_ != 0 && rows != matrix_.columns) {
      refuse(fmt::format("a symmetric matrix must be square, but this is {} x {}", rows,
                         matrix_.columns));
    }
    if (!is_array_) {
      declared_ = whole(2, "the number of entries", 0, max_count);
    } else {
      declared_ = mirror_ == 0 ? rows * matrix_.columns : rows * (rows + mirror_) / 2;
    }
    place_.row = first_row_of(0);
  }

  void require_words(std::size_t count, std::string_view meaning) const {
    if (lines_.count() == count) return;
    refuse(fmt::format("expected {}, but the line has {} word{}, the first being {}", meaning,
                       lines_.count(), lines_.count() == 1 ? "" : "s", quote(lines_[0])));
  }

  std::int32_t whole(std::size_t index, std::string_view meaning, std::int64_t least,
                     std::int64_t most) const {
    const std::string_view word = lines_[index];
    std::int64_t number = -1;
    if (std::from_chars(word.begin(), word.end(), number).ptr != word.end()) {
      number = static_cast<std::int64_t>(try_number(word, Scalar::i64).value_or(-1));
    }
    if (number >= least && number <= most) return static_cast<std::int32_t>(number);
    refuse(fmt::format("{} is {}, but must be a whole number from {} to {}", meaning, quote(word),
                       least, most));
  }

  double real(std::size_t index) const {
    const std::string_view word = lines_[index];
    double number = 0;
    const auto [end, fault] = std::from_chars(word.begin(), word.end(), number);
    if (end == word.end() && fault == std::errc()) return number;
    // Fortran writes `1.5D+00`.
    std::string respelled = lower_case(word);
    std::replace(respelled.begin(), respelled.end(), 'd', 'e');
    try {
      const std::optional<Bits> bits = try_number(respelled, Scalar::f64);
      return std::bit_cast<double>(bits ? *bits : parse_number(word, Scalar::f64));
    } catch (const Error& cause) {
      refuse(cause.what());
    }
  }

  std::int32_t first_row_of(std::int32_t column) const {
    return mirror_ == 0 ? 0 : mirror_ > 0 ? column : column + 1;
  }

  MatrixEntry next_element() {
    require_words(1, "one number a line, column by column");
    if (place_.row == matrix_.rows) place_.row = first_row_of(++place_.column);
    return {place_.row++, place_.column, real(0)};
  }

  MatrixEntry next_entry() const {
    require_words(is_pattern_ ? 2 : 3,
                  is_pattern_ ? "a row and a column" : "a row, a column and a value");
    return {whole(0, "the row", 1, matrix_.rows) - 1,
            whole(1, "the column", 1, matrix_.columns) - 1, is_pattern_ ? 1 : real(2)};
  }

  void keep(const MatrixEntry& entry) {
    if (entry.row >= kept_.first && entry.row < kept_.end) matrix_.entries.push_back(entry);
  }

  void add(const MatrixEntry& entry) {
    keep(entry);
    if (mirror_ == 0) return;
    if (entry.row == entry.column) {
      if (mirror_ < 0 && entry.value != 0) refuse("a skew-symmetric matrix has a zero diagonal");
      return;
    }
    const bool is_above = entry.row < entry.column;
    if (const std::size_t other = triangle_lines_[!is_above]) {
      refuse(
          fmt::format("this entry and that on line {} are on opposite sides of the diagonal; keep "
                      "one triangle, "
                      "or write `general` in the header",
                      other));
    }
    triangle_lines_[is_above] = lines_.number();
    keep({entry.column, entry.row, mirror_ * entry.value});
  }

  Lines lines_;
  const std::string& origin_;
  bool is_array_ = false;
  bool is_pattern_ = false;
  int mirror_ = 0;  ///< the factor of an entry's image across the diagonal
  std::int64_t declared_ = 0;
  std::size_t sizes_line_ = 0;
  std::array<std::size_t, 2> triangle_lines_{};  ///< the latest below, and above, the diagonal
  MatrixEntry place_{};                          ///< of the next element in the array format
  RowBlock kept_{};
  MatrixEntries matrix_;
};

}  // namespace

MatrixEntries read_matrix_entries(std::string_view text, const std::string& origin, int part,
                                  int parts) {
  return MatrixMarketReader(plain_text(text, origin), origin).read(part, parts);
}

}  // namespace treadle::formats
