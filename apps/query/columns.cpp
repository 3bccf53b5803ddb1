#include "query/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "formats/cells.hpp"
#include "formats/numbers.hpp"
#include "formats/table.hpp"
#include "formats/text.hpp"
#include "harness/output.hpp"
#include "treadle/error.hpp"

namespace treadle::query {
namespace {

/// A longer fraction was printed from a float, and its products would not fit a decimal.
constexpr int max_column_scale = 9;

std::optional<bool> parse_boolean(std::string_view text) {
  if (text.size() != 4 && text.size() != 5) return std::nullopt;
  const std::string lower = formats::lower_case(text);
  if (lower != "true" && lower != "false") return std::nullopt;
  return lower == "true";
}

/// As a postal code has, which a number would lose.
bool has_leading_zero(std::string_view text) {
  return text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
}

/// As `31/1/2024`, `1.2.2024` or `31-Jan-24`, whose order as text is not that of time.
bool is_local_date(std::string_view text) {
  constexpr std::string_view marks = "-./ ";
  const std::string_view first = formats::take_word(text, marks);
  const std::string_view second = formats::take_word(text, marks);
  const bool has_points = text.starts_with('.');
  const std::string_view year = formats::take_word(text, marks);
  return first.size() <= 2 && second.size() <= 3 && parse_decimal(first) && parse_decimal(year) &&
         (year.size() == 4 || (year.size() == 2 && !has_points));
}

bool is_utf8(const std::string& text) try {
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  return std::ranges::all_of(text, is_ascii) || !nlohmann::json(text).dump().empty();
} catch (const nlohmann::json::type_error&) {
  return false;
}

Scalar storage_for(Wide low, Wide high) {
  for (const Scalar type : {Scalar::u8, Scalar::i8, Scalar::u16, Scalar::i16, Scalar::i32}) {
    if (high < null_code(type) && low >= (is_signed(type) ? -null_code(type) : 0)) return type;
  }
  return Scalar::i64;
}

/// Sees every cell of a column once to find its type, and again to store it.
class ColumnReader {
 public:
  ColumnReader(const CsvFile& file, std::size_t index) : file_(file), index_(index) {}

  std::size_t index() const { return index_; }

  void survey(std::string_view cell, std::size_t line) {
    if (kind_ == Kind::text) return;
    const Kind found = kind_of(cell, line);
    const auto is_number = [](Kind kind) { return kind == Kind::decimal || kind == Kind::real; };
    if (is_number(found) && is_number(kind_)) {
      kind_ = std::max(kind_, found);
    } else if (found == Kind::text || (kind_ != Kind::unknown && kind_ != found)) {
      become_text(cell, line);
    } else {
      kind_ = found;
    }
  }

  void start_storing(std::int64_t rows, bool has_decimal_comma) {
    if (has_decimal_comma) notation_.expect_decimal_comma();
    has_comma_ |= has_decimal_comma;
    if (kind_ == Kind::decimal &&
        !fits_64_bits(largest_.size / power_of_ten(max_column_scale - scale_))) {
      // Long whole numbers are most often names, which a double would round into each other.
      kind_ = Kind::real;
      if (scale_ == 0) {
        become_text(largest_.cell, largest_.line, ", with too many digits");
        harness::note("warning: " + remark_);
      }
    }
    if (kind_ == Kind::real) reals_.reserve(rows);
    if (kind_ != Kind::real) codes_.reserve(rows);
  }

  void store_null() {
    has_null_ = true;
    if (kind_ == Kind::real) return reals_.push_back(NAN);
    codes_.push_back(null_code(Scalar::i64));
  }

  void store(std::string_view cell, std::size_t line) {
    if (kind_ == Kind::boolean) return codes_.push_back(*parse_boolean(cell));
    if (kind_ == Kind::date) return codes_.push_back(*parse_date(cell));
    if (kind_ == Kind::text) {
      spelling_.assign(cell);
      const auto [entry, is_new] = texts_.try_emplace(spelling_, texts_.size());
      // In another coding, it would never equal the query's own text.
      if (is_new && !is_utf8(spelling_))
        formats::refuse_row(file_.origin(), line, "this is not UTF-8 text; save it as UTF-8");
      return codes_.push_back(entry->second);
    }
    if (has_comma_) {
      try {
        cell = spelling_ = notation_.plain(cell);
      } catch (const Error& cause) {
        formats::refuse_row(file_.origin(), line, cause.what());
      }
    }
    if (kind_ == Kind::real) return reals_.push_back(*parse_double(cell));
    const Decimal number = *parse_decimal(cell);
    codes_.push_back(
        static_cast<std::int64_t>(number.digits * power_of_ten(scale_ - number.scale)));
  }

  Column finish() {
    Column column{.type = {kind_, kind_ == Kind::decimal ? scale_ : 0, nullptr, remark_},
                  .has_null = has_null_};
    if (kind_ == Kind::real) {
      column.cells = Value::array(reals_);
      return column;
    }
    if (kind_ == Kind::text) {
      column.type.dictionary = sort_texts();
      warn_of_stray_text(*column.type.dictionary);
    }
    constexpr std::int64_t null = INT64_MIN;
    std::int64_t low = INT64_MAX;
    std::int64_t high = null;
    for (const std::int64_t code : codes_) {
      if (code != null) low = std::min(low, code);
      high = std::max(high, code);
    }
    if (high != null) std::tie(column.low, column.high) = std::pair(low, high);
    const Scalar storage = storage_for(column.low, column.high);
    column.cells = Value::zeros(storage, {std::ssize(codes_)});
    visit_scalar(storage, [&]<class T>(T) {
      const auto narrowed = [marker = null_code(storage)](std::int64_t code) {
        return static_cast<T>(code == null ? marker : code);
      };
      std::ranges::transform(codes_, column.cells.mutable_elements<T>().begin(), narrowed);
    });
    codes_ = std::vector<std::int64_t>();
    return column;
  }

 private:
  Kind kind_of(std::string_view cell, std::size_t line) {
    if (kind_ != Kind::decimal && parse_date(cell)) return Kind::date;
    if (has_leading_zero(cell)) return Kind::text;
    notation_.observe(cell);
    if (cell.find(',') != cell.npos) {
      spelling_.assign(cell);
      std::ranges::replace(spelling_, ',', '.');
      cell = spelling_;
      has_comma_ = true;
    }
    const std::optional<Decimal> number = parse_decimal(cell);
    if (!number || number->scale > max_column_scale) {
      return parse_double(cell) ? Kind::real : parse_boolean(cell) ? Kind::boolean : Kind::text;
    }
    scale_ = std::max(scale_, number->scale);
    if (!fits_64_bits(number->digits) && !parse_double(cell)) return Kind::text;
    const Wide size = (number->digits < 0 ? -number->digits : number->digits) *
                      power_of_ten(max_column_scale - number->scale);
    if (size > largest_.size) largest_ = {size, std::string(cell), line};
    return Kind::decimal;
  }

  void become_text(std::string_view cell, std::size_t line, std::string_view more = "") {
    if (kind_ != Kind::unknown && more.empty()) more = "; if that means NULL, give it to --null";
    kind_ = Kind::text;
    remark_ = fmt::format("{} is text, since line {} of {} has {}{}",
                          formats::quote(file_.names()[index_]), line, file_.origin(),
                          formats::quote(cell), more);
  }

  /// One `NA` among numbers would otherwise change their order unnoticed.
  void warn_of_stray_text(const Dictionary& texts) const {
    const auto values = std::ranges::count_if(
        texts, [](const std::string& text) { return parse_double(text) || parse_date(text); });
    if (2 * values > std::ssize(texts) && values < std::ssize(texts))
      harness::note("warning: " + remark_);
    if (std::ranges::all_of(texts, is_local_date))
      harness::note("warning: " + remark_ + "; only YYYY-MM-DD is ordered as a date");
  }

  std::shared_ptr<const Dictionary> sort_texts() {
    std::vector<std::pair<std::string_view, std::int64_t>> texts(texts_.begin(), texts_.end());
    std::ranges::sort(texts);
    const auto dictionary = std::make_shared<Dictionary>();
    std::vector<std::int64_t> ranks(texts.size());
    for (const auto& [text, code] : texts) {
      ranks[code] = std::ssize(*dictionary);
      dictionary->emplace_back(text);
    }
    for (std::int64_t& code : codes_) code = code < 0 ? code : ranks[code];
    return dictionary;
  }

  const CsvFile& file_;
  std::size_t index_;
  Kind kind_ = Kind::unknown;
  int scale_ = 0;
  struct {
    Wide size = 0;  ///< with `max_column_scale` decimals
    std::string cell;
    std::size_t line = 0;
  } largest_;
  bool has_comma_ = false;
  bool has_null_ = false;
  formats::Notation notation_;
  std::string remark_;
  std::string spelling_;
  std::vector<std::int64_t> codes_;
  std::vector<double> reals_;
  std::unordered_map<std::string, std::int64_t> texts_;
};

}  // namespace

std::int64_t null_code(Scalar storage) {
  if (storage == Scalar::i64) return INT64_MIN;
  return (std::int64_t{1} << (8 * size_of(storage) - is_signed(storage))) - 1;
}

void Table::load(const std::vector<std::string>& null_texts) {
  const auto is_null = [&](std::string_view text) {
    return text.empty() || std::ranges::find(null_texts, text) != null_texts.end();
  };
  std::vector<ColumnReader> readers;
  for (const auto& entry : columns_) readers.emplace_back(file_, entry.first);
  std::vector<std::size_t> empty_lines;
  // Where any column has `3,25`, the `1.234` of another may be over a thousand.
  formats::Notation notation;
  file_.each_record([&](const Record& record) {
    ++rows_;
    for (std::size_t i = 0; file_.separator() == ';' && i < record.cells.size(); ++i)
      notation.observe(record.cells[i]);
    if (std::ranges::all_of(record.cells, &std::string_view::empty))
      empty_lines.push_back(record.line);
    for (ColumnReader& reader : readers) {
      const std::string_view text = record.cells[reader.index()];
      if (!is_null(text)) reader.survey(text, record.line);
    }
  });
  if (rows_ > INT32_MAX)
    throw Error(
        fmt::format("{} has {} rows, and the limit is {}", file_.origin(), rows_, INT32_MAX));
  if (!empty_lines.empty() && file_.names().size() > 1) {
    harness::note(fmt::format("{}:{}: warning: {} rows, from this one on, are NULL in every column",
                              file_.origin(), empty_lines[0], empty_lines.size()));
  }
  if (readers.empty()) return;
  for (ColumnReader& reader : readers) reader.start_storing(rows_, notation.has_decimal_comma());
  file_.each_record([&](const Record& record) {
    for (ColumnReader& reader : readers) {
      const std::string_view text = record.cells[reader.index()];
      is_null(text) ? reader.store_null() : reader.store(text, record.line);
    }
  });
  for (ColumnReader& reader : readers) columns_[reader.index()] = reader.finish();
}

}  // namespace treadle::query
