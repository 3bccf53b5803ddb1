// The columns of a CSV file: their types, and their cells as the narrowest integers that hold them.
#pragma once

#include <map>
#include <memory>

#include "query/literals.hpp"
#include "query/records.hpp"
#include "treadle/value.hpp"

namespace treadle::query {

/// Distinct texts, in the order of their bytes. A text is stored as its index.
using Dictionary = std::vector<std::string>;

/// `unknown` is that of NULL. An integer is a decimal whose scale is 0.
enum class Kind { unknown, boolean, decimal, real, date, text };

struct SqlType {
  Kind kind = Kind::unknown;
  int scale = 0;
  std::shared_ptr<const Dictionary> dictionary;
  std::string remark;  ///< why a column is text
};

struct Column {
  SqlType type;
  Value cells;
  Wide low = 0;
  Wide high = 0;
  bool has_null = false;
};

/// What a column of integers stores for NULL. One of doubles has NaN.
std::int64_t null_code(Scalar storage);

class Table {
 public:
  explicit Table(CsvFile file) : file_(std::move(file)) {}

  const CsvFile& file() const { return file_; }
  void want(std::size_t column) { columns_.try_emplace(column); }
  /// Converts the columns that are wanted. An empty cell is NULL, and so is one of `null_texts`.
  void load(const std::vector<std::string>& null_texts);

  std::int64_t rows() const { return rows_; }
  const Column& column(std::size_t index) const { return columns_.at(index); }

 private:
  CsvFile file_;
  std::map<std::size_t, Column> columns_;
  std::int64_t rows_ = 0;
};

}  // namespace treadle::query
